"""Every command at the usual size and at ten times it, on simulated data.

Each preset is cut to one fold, two trials and fixed epochs and rounds. Arguments name the
`STUDIES` to run.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from commands import measure, running_app

from matchfit.config.club import ClubSimulation
from matchfit.config.records import Simulation
from matchfit.studies.club.simulator import simulate_club
from matchfit.studies.records.simulator import simulate_records
from matchfit_flows.setup.scaffold import apply_overlays, create
from matchfit_flows.workspace.folder import Workspace
from matchfit_flows.workspace.models_in_use import write_turns

Costs = dict[str, tuple[float, float]]
FEW_DRAWS = {"bootstraps": 20, "permutations": 1}
SWEPT = {"trials": 2}
BOOSTED = SWEPT | {"settings": {"max_rounds": 30, "patience": 30}}
NETWORK = {"settings": {"max_epochs": 1}}
FIXED = {"ganformer": NETWORK, "svm": SWEPT, "dhnn": SWEPT, "logistic": SWEPT, "lightgbm": BOOSTED}


def matchfit(costs: Costs, root: Path, *arguments: object) -> None:
    costs[str(arguments[0])] = measure(root, "matchfit", *arguments)


def records_file(folder: Path, athletes: int, sessions: int, seed: int = 0) -> Path:
    table = simulate_records(Simulation(athletes=athletes, sessions=sessions, seed=seed))
    table.to_csv(file := folder / f"records_{seed}.csv", index=False)
    return file


def records(folder: Path, athletes: int, sessions: int) -> Costs:
    file, costs, root = records_file(folder, athletes, sessions), {}, folder / "w"
    matchfit(costs, folder, "init", root, "--preset", "multimodal", "--data", file)
    others: dict[str, Any] = dict.fromkeys(["ganformer_weights", "ganformer_smote"])
    others |= {"ganformer_ctgan": NETWORK, "logistic_row": {"permutations": 5}}
    overlay = {"split": {"folds": 1}, "ctgan": {"max_steps": 100}, "candidates": FIXED | others}
    apply_overlays(root / "params.yaml", [overlay | {"evaluation": {"prefer": "logistic"}}])
    matchfit(costs, root, "run")
    return costs


def logistic_study(folder: Path, file: Path) -> Path:
    """With one candidate, so that both sizes score with the same kind of model."""
    root = create(folder / "w", "multimodal", "quick", file).root
    only = {"candidates!": {"logistic": {"model": "logistic", "balance": "none"}}}
    apply_overlays(root / "params.yaml", [only | {"split": {"folds": 1}, "evaluation": FEW_DRAWS}])
    measure(root, "dvc", "repro", "finalize")
    return root


def scoring(folder: Path, athletes: int, sessions: int) -> Costs:
    costs: Costs = {}
    file = records_file(folder, athletes, sessions)
    root = logistic_study(folder, file)
    matchfit(costs, root, "predict", file, "--out", "risk.csv")
    matchfit(costs, root, "pitfalls")
    return costs


def use_unjudged(root: Path) -> None:
    """Past the gate, so that a briefing can be timed with a model whatever its skill."""
    workspace = Workspace(root)
    final = workspace.model.parent
    files = {workspace.models / "timed" / file.name: file.read_bytes() for file in final.iterdir()}
    write_turns(workspace, ["timed"], files)


def imported_club(costs: Costs, folder: Path, athletes: int, days: int) -> pd.Timestamp:
    """Import a club into the workspace `w`, and give the morning after its last session."""
    simulation = ClubSimulation(athletes=athletes, days=days, variables=8, injuries_a_year=4)
    tables = simulate_club(simulation, horizon=7)[0]
    earlier = pd.Timedelta(days=3640)  # An import takes no date in the future.
    matchfit(costs, folder, "init", "w", "--empty")
    for kind, table in reversed(vars(tables).items()):
        if table.empty:
            continue
        table = table.assign(**table.select_dtypes("datetime") - earlier)
        table.to_csv(file := folder / f"{kind}.csv", index=False)
        matchfit(costs, folder / "w", "import", kind, file)
    return tables.sessions["date"].max() - earlier + pd.Timedelta(days=1)


def club(folder: Path, athletes: int, days: int) -> Costs:
    costs: Costs = {}
    root = folder / "w"
    morning = imported_club(costs, folder, athletes, days)
    overlay = {"candidates": FIXED | {"load_only": {"permutations": 5}}}
    apply_overlays(root / "params.yaml", [overlay])
    matchfit(costs, root, "run")
    for command in ("workload", "footprint"):
        matchfit(costs, root, command, "--out", folder / "out.csv")
    matchfit(costs, root, "heatmap", "Athlete 01", "--out", folder / "out.png")
    matchfit(costs, root, "predict", "data/club", "--out", folder / "out.csv")
    costs["promote"] = measure(root, "sh", "-c", "matchfit promote || test $? = 3")
    use_unjudged(root)
    matchfit(costs, root, "brief", "--as-of", f"{morning:%F}")
    matchfit(costs, root, "review")
    matchfit(costs, root, "forget", "Athlete 01", "--yes")
    return costs


def app_and_undo(folder: Path, athletes: int, days: int) -> Costs:
    """Without a model. The undo takes back the import of all sessions."""
    costs: Costs = {}
    morning = imported_club({}, folder, athletes, days)
    costs["app"] = first_page(folder / "w", f"/?day={morning:%F}")
    matchfit(costs, folder / "w", "undo", "--yes")
    return costs


def first_page(root: Path, path: str) -> tuple[float, float]:
    """The seconds from the app's start until it has served that page, and its memory in GB."""
    start = time.perf_counter()
    with running_app(root) as (app, client):
        client.get(path).raise_for_status()
        return time.perf_counter() - start, app.memory_info().rss / 1e9


def validation(folder: Path, athletes: int, sessions: int) -> Costs:
    """Of one small model, on other athletes."""
    costs: Costs = {}
    root = logistic_study(folder, records_file(folder, 60, 50))
    matchfit(costs, root, "validate", records_file(folder, athletes, sessions, seed=1))
    return costs


def league(folder: Path, clubs: int, athletes: int) -> Costs:
    """The preset's own split and candidates. `athletes` are each club's."""
    costs: Costs = {}
    root = create(folder / "w", "league", "quick", None).root
    # With all of the preset's features, the larger league would pass the limit of a study.
    features = ["recent_load", "usual_load", "position", "injuries", "wellness_week", "acwr_zone"]
    simulation = {"clubs": clubs, "athletes": athletes}
    size = {"data": {"club": {"simulation": simulation, "features": features}}}
    apply_overlays(root / "params.yaml", [size | {"candidates": {"ganformer": NETWORK}}])
    matchfit(costs, root, "run")
    return costs


STUDIES = {
    "records": (records, [(156, 99), (1560, 99)]),
    "scoring": (scoring, [(156, 99), (1560, 99)]),
    "validation": (validation, [(156, 99), (1560, 99)]),
    "club": (club, [(23, 330), (230, 330), (23, 3300)]),
    "app_and_undo": (app_and_undo, [(23, 330), (230, 330), (23, 3300)]),
    "league": (league, [(6, 20), (30, 40)]),
}


def main(names: list[str]) -> None:
    for name in names:
        study, sizes = STUDIES[name]
        usual: Costs = {}
        for size in sizes:
            with TemporaryDirectory() as folder:
                costs = study(Path(folder), *size)
            usual = usual or costs
            for command, (seconds, memory) in costs.items():
                ratios = f"{seconds / usual[command][0]:.1f}x, {memory / usual[command][1]:.1f}x"
                print(
                    f"{name} {size} {command}: {seconds:.1f} s, {memory:.2f} GB; {ratios}",
                    flush=True,
                )


if __name__ == "__main__":
    main(sys.argv[1:] or list(STUDIES))
