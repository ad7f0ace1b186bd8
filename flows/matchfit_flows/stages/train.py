"""Tune and fit one candidate in every fold, and store its held-out predictions."""

from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from matchfit.params import Candidate
from matchfit.training import Recipe, null_loss, run_fold
from matchfit_flows.dataset import read_folds, read_records
from matchfit_flows.files import digest, write_json, write_table
from matchfit_flows.progress import track
from matchfit_flows.workspace import Workspace


def run(workspace: Workspace, name: str) -> None:
    candidate = workspace.params.candidates[name]
    recipe = recipe_of(workspace, candidate)
    records = read_records(workspace)
    folds = read_folds(workspace, records)
    code = workspace.code(f"train/{name}").read_text()

    tasks = [
        delayed(run_fold)(recipe, records, fold, i, journal(workspace, recipe, code, fold=str(i)))
        for i, fold in enumerate(folds)
    ]
    tasks += [delayed(null_loss)(recipe, records, draw) for draw in range(candidate.permutations)]
    parallel = Parallel(min(workspace.jobs, len(tasks)), return_as="generator", batch_size=1)
    done = list(track(parallel(tasks), len(tasks), name))

    frames, logs = zip(*done[: len(folds)], strict=True)
    predictions = pd.concat(frames, ignore_index=True)
    athletes = records.keys.get("athlete")
    if athletes is not None and athletes.str.fullmatch(r"0|[1-9][0-9]{0,17}").all():
        predictions["athlete"] = predictions["athlete"].astype("int64")  # as the input reads
    write_table(workspace.predictions(name), predictions)
    write_json(
        workspace.fits(name),
        {"code": code.strip(), "folds": logs, "null_losses": done[len(folds) :]},
    )


def recipe_of(workspace: Workspace, candidate: Candidate) -> Recipe:
    params = workspace.params
    return Recipe(candidate, params.split, params.training, workspace.settings.device)


def journal(workspace: Workspace, recipe: Recipe, code: str, fold: str) -> Path:
    """Named after all that a trial depends on. Asking for more trials continues the sweep."""
    key = digest(
        workspace.work / "records",
        code.strip(),
        recipe.candidate.model_dump(exclude={"trials", "permutations"}),
        recipe.split,
        recipe.training.model_dump(exclude={"seeds"}),
        recipe.training.seeds[0],
    )
    return workspace.state / f"optuna/{recipe.candidate.model}-{key}-{fold}.log"
