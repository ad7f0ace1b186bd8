"""Tune and fit one candidate in every fold, and store its held-out predictions."""

from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from matchfit.data.records import Records
from matchfit.splits import Fold
from matchfit.training import Recipe, null_loss, run_fold
from matchfit_flows.dataset import read_folds, read_records
from matchfit_flows.files import digest, write_json, write_table
from matchfit_flows.progress import track
from matchfit_flows.workspace import Workspace


def run(workspace: Workspace, name: str) -> None:
    candidate = workspace.params.candidates[name]
    recipe = Recipe.of(workspace.params, candidate, workspace.settings.device)
    records = read_records(workspace)
    folds = read_folds(workspace, records)
    code = workspace.code(f"train/{name}").read_text().strip()
    workspace.fits(name).parent.mkdir(parents=True, exist_ok=True)

    def fit(fold: Fold, number: int, records: Records) -> tuple[pd.DataFrame, dict[str, Any]]:
        rows = (
            pd.read_parquet(workspace.synthetic(number)) if candidate.balance == "ctgan" else None
        )
        trials = journal(workspace, recipe, code, str(number))
        predictions, log, model = run_fold(recipe, records, fold, number, rows, trials)
        if candidate.inspect and number == 0:
            from matchfit.storage import save_model  # slow to import

            save_model(model, workspace.fits(name).with_name("model.skops"))
        return predictions, log

    tasks = [delayed(fit)(fold, number, records) for number, fold in enumerate(folds)]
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
        workspace.fits(name), {"code": code, "folds": logs, "null_losses": done[len(folds) :]}
    )


def journal(workspace: Workspace, recipe: Recipe, code: str, fold: str) -> Path:
    """Named after all that a trial depends on. Asking for more trials continues the sweep."""
    key = digest(
        workspace.work / "records",
        code,
        recipe.candidate.model_dump(exclude={"trials", "permutations", "n_seeds", "inspect"}),
        recipe.windows,
        recipe.split,
        recipe.ctgan if recipe.candidate.balance == "ctgan" else None,
        recipe.training.model_dump(exclude={"seeds"}),
        recipe.seeds[0],
    )
    return workspace.state / f"optuna/{recipe.candidate.model}-{key}-{fold}.log"
