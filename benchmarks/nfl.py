"""The NFL's figures: the study, teams that a model never saw, sharing, leaks, and FLAML.

Name the parts to run, or none for all. FLAML needs an environment of its own, whose Python is named
in FLAML_PYTHON:

    pip install 'flaml[automl]' pyarrow

To try out a design, give `--data` files that end in 2022, and `--test-from 2021-08-01`.
"""

import argparse
import json
import math
import os
import subprocess
import time
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from commands import measure
from presets import PUBLIC_DATA, preset_params
from sklearn.metrics import roc_auc_score

import matchfit
from matchfit.briefing.gate import calendar_sets, unseen_risks
from matchfit.briefing.origin import Origin
from matchfit.briefing.sharing import Label, export_bytes, for_this_club, read_export
from matchfit.config.params import Params
from matchfit.dataset.dataset import Dataset
from matchfit.dataset.splits import Fold, study_folds
from matchfit.evaluation.gate import try_risks
from matchfit.studies.club.calendar import build_calendar
from matchfit.studies.club.cohort import club_dataset
from matchfit.studies.club.sources import read_source
from matchfit.studies.club.tables import Club
from matchfit.training.cross_validation import recipe_for
from matchfit.training.final_model import fit_to_save
from matchfit_flows.setup.scaffold import apply_overlays

SHARED = "hazard"  # the candidate that is tried on unseen teams, and exported
CLUB_FOLDS = 4  # so that 24 teams train the model of the other 8
TEAMS_A_MODEL = 4  # that are sent one model, of the other 28
RACE = ["logistic", "hazard", "svm", "lightgbm", "dhnn", "ganformer"]  # the quickest first
FLAML_SECONDS = 60


class League:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.params = self.params_with({})

    def params_with(self, split: dict[str, object]) -> Params:
        return preset_params("nfl", {"split": {"test_from": self.options.test_from} | split})

    @cached_property
    def tables(self) -> Club:
        return read_source(self.options.data)

    @cached_property
    def dataset(self) -> Dataset:
        return club_dataset(build_calendar(self.tables, self.params.club))[0]

    @cached_property
    def fold(self) -> Fold:
        return study_folds(self.dataset, self.params.split)[0]

    def team(self, name: str) -> Club:
        """What one team knows: nothing of its players' time at other teams."""
        days = self.dataset.tables["days"]
        days = days.loc[days["club"] == name, ["athlete", "date"]]
        sessions = self.tables.sessions.query("club == @name")
        return replace(
            self.tables,
            sessions=sessions,
            injuries=self.tables.injuries.merge(sessions[["athlete", "date"]]),
            wellness=self.tables.wellness.merge(days),
            fixtures=self.tables.fixtures.query("club == @name"),
        )


def risks_of(params: Params, name: str, dataset: Dataset, fold: Fold) -> np.ndarray:
    """One candidate's, for the fold's test rows."""
    recipe = recipe_for(params, params.candidates[name])
    return recipe.test_scores(recipe.prepare(dataset, fold), {})[1][:, 1]


def study(league: League) -> None:
    folder = league.options.workspace.resolve()
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        command = ["matchfit", "init", folder, "--preset", "nfl", "--data", league.options.data]
        print("init: {:.0f} s, {:.1f} GB".format(*measure(Path.cwd(), *command)), flush=True)
        apply_overlays(folder / "params.yaml", [{"split": {"test_from": league.options.test_from}}])
    print("run: {:.0f} s, {:.1f} GB".format(*measure(folder, "matchfit", "run")))
    results = matchfit.load_results(folder)
    print(results.verdict)
    print(results.metrics.xs("roc_auc", level="metric").round(3).to_string())
    print(results.tables["league"].round(3).to_string(index=False))


def unseen(league: League) -> None:
    """Neither a test team nor any athlete who ever played for it is among the training rows."""
    params = league.params_with({"by": "club", "folds": CLUB_FOLDS})
    dataset = league.dataset
    tested = pd.concat(
        dataset.keys.iloc[fold.test].assign(risk=risks_of(params, SHARED, dataset, fold))
        for fold in study_folds(dataset, params.split)
    )
    aucs = tested.groupby("club").apply(lambda rows: roc_auc_score(rows["y"], rows["risk"]))
    print(
        f"{SHARED} within each of {len(aucs)} teams that it never saw: mean ROC AUC "
        f"{aucs.mean():.3f}, SD {aucs.std():.3f}, from {aucs.min():.3f} to {aucs.max():.3f}"
    )


def sharing(league: League) -> None:
    """As `export` and `promote --from` do it, with the evidence of the test seasons alone."""
    params = league.params
    recipe = recipe_for(params, params.candidates[SHARED])
    clubs = league.dataset.keys["club"].to_numpy()
    names = np.unique(clubs)
    admitted = []
    for teams in np.array_split(names, math.ceil(len(names) / TEAMS_A_MODEL)):
        parts = vars(league.fold).values()
        others = Fold(*(rows[~np.isin(clubs[rows], teams)] for rows in parts))
        model, about = fit_to_save(SHARED, recipe, league.dataset, others, "sound")
        origin = Origin(last_day=about.seen_through)
        content = export_bytes(model, Label(model=about.model, shares=about.shares, origin=origin))
        admitted += [admits(league, league.team(name), content) for name in teams]
    print(f"Teams that admit the others' {SHARED}: {sum(admitted)} of {len(admitted)}")


def admits(league: League, team: Club, export: bytes) -> bool:
    settings = league.params.club
    with TemporaryDirectory() as folder:
        file = Path(folder, "model")
        file.write_bytes(export)
        imported = for_this_club(read_export(file), team, settings, version="1")
    calendar = imported.calendar(team, settings)
    sets = calendar_sets(calendar)
    sets = sets[sets.index.get_level_values("time") >= league.options.test_from]
    return try_risks("1", sets, unseen_risks(imported, calendar), None).evidence.passes


def leak(league: League) -> None:
    """An injured player leaves early, so the snaps of the game itself tell of the injury."""
    dataset = league.dataset
    games = dataset.keys.assign(date=dataset.keys["time"] + pd.Timedelta(days=1))
    own = games[["athlete", "date"]].merge(league.tables.sessions, how="left")
    own = own[dataset.schema.data.club.variables].add_suffix("@own_game").set_axis(games.index)
    sets = dataset.schema.sets | {"exposure": [*dataset.schema.sets["exposure"], *own]}
    numeric = [*dataset.schema.numeric, *own]
    schema = dataset.schema.model_copy(update={"numeric": numeric, "sets": sets})
    leaky = replace(dataset, X=dataset.X.join(own), schema=schema)
    for inputs, table in {
        "the day before": dataset,
        "the day before, and the game's own snaps": leaky,
    }.items():
        risks = risks_of(league.params, "lightgbm", table, league.fold)
        print(
            f"lightgbm, knowing {inputs}: {roc_auc_score(dataset.y[league.fold.test], risks):.3f}"
        )


def schedule(league: League) -> None:
    """The days to the next fixture look ahead, and in the playoffs they depend on results."""
    dataset = league.dataset
    without = replace(dataset, X=dataset.X.assign(**{"rest@after": 7.0}))
    for inputs, table in {"with": dataset, "without": without}.items():
        risks = risks_of(league.params, SHARED, table, league.fold)
        auc = roc_auc_score(dataset.y[league.fold.test], risks)
        print(f"{SHARED}, {inputs} the days to the next fixture: {auc:.4f}")


def flaml(league: League) -> None:
    """Both start from the same table in memory, with the same validation rows and one thread."""
    if not (python := os.environ.get("FLAML_PYTHON")):
        print("FLAML_PYTHON is not set, so FLAML is left out.")
        return
    dataset = league.dataset
    fold = league.fold
    y = dataset.y[fold.test]
    table = dataset.X.drop(columns=dataset.schema.sets["last_matches"]).assign(y=dataset.y)
    with TemporaryDirectory() as folder:
        for part, rows in vars(fold).items():
            table.iloc[rows].to_parquet(Path(folder, f"{part}.parquet"))
        script = Path(__file__).with_name("nfl_flaml.py")
        subprocess.run([python, script, folder, str(FLAML_SECONDS)], check=True)
        theirs = json.loads(Path(folder, "result.json").read_text())
    target = roc_auc_score(y, theirs["risks"])
    print(f"FLAML: {target:.4f} in {theirs['seconds']:.1f} s, with {theirs['model']}")
    start = time.perf_counter()
    for name in RACE:
        auc = roc_auc_score(y, risks_of(league.params, name, dataset, fold))
        seconds = time.perf_counter() - start
        print(f"{name}: {auc:.4f} after {seconds:.1f} s, {theirs['seconds'] / seconds:.0f}x sooner")
        if auc >= target:
            return
    print("No candidate reached FLAML's ROC AUC.")


PARTS = {part.__name__: part for part in (study, unseen, sharing, leak, schedule, flaml)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, default=PUBLIC_DATA / "nfl")
    parser.add_argument("--test-from", default="2023-08-01")
    parser.add_argument("--workspace", type=Path, default=Path("studies/nfl"))
    options = parser.parse_args()
    parts = options.parts or list(PARTS)
    if not set(parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    league = League(options)
    for name in parts:
        PARTS[name](league)


if __name__ == "__main__":
    main()
