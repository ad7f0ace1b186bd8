"""Tune and fit one entry of `candidates` in every fold, and store its held-out predictions.

An entry with variants is several candidates. They share this process, and each fold's preparation.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from matchfit.data.records import Records
from matchfit.lessons import Lesson
from matchfit.refits import bias_variance, null_scores
from matchfit.training import Recipe, run_fold
from matchfit_flows.dataset import read_folds, read_records
from matchfit_flows.files import digest, write_json, write_table
from matchfit_flows.progress import track
from matchfit_flows.workspace import Workspace

Fitted = dict[str, tuple[pd.DataFrame, dict[str, Any]]]  # a fold's predictions and log, by name


def run(workspace: Workspace, group: str) -> None:
    params = workspace.params
    recipes = {
        name: Recipe.of(params, candidate, workspace.settings.device)
        for name, candidate in params.groups[group].items()
    }
    shared = next(iter(recipes.values()))
    records = read_records(workspace)
    folds = read_folds(workspace, records)
    if shared.candidate.balance != "ctgan":  # Less to send to each job.
        records = records.only(shared.candidate.features)
    code = workspace.code(f"train/{group}").read_text().strip()
    (workspace.work / "fits" / group).mkdir(parents=True, exist_ok=True)

    def fit(name: str, lesson: Lesson, number: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        recipe = recipes[name]
        trials = journal(workspace, recipe, code, str(number)) if recipe.candidate.trials else None
        predictions, log, model = run_fold(recipe, lesson, number, trials)
        if number == 0 and recipe.candidate.bias_variance:
            log["bias_variance"] = bias_variance(recipe, lesson, log["tuned"])
        if number == 0 and recipe.candidate.inspect:
            from matchfit.storage import save_model  # slow to import

            save_model(model, workspace.fits(name).with_suffix(".skops"))
        return predictions, log

    def fit_folds(numbers: list[int], records: Records) -> list[Fitted]:
        lessons = shared.lessons(records, [folds[n] for n in numbers])
        if shared.candidate.balance == "ctgan":
            made = (pd.read_parquet(workspace.synthetic(n)) for n in numbers)
            lessons = (shared.prepare(records, folds[n], next(made)) for n in numbers)
        return [
            {name: fit(name, one, n) for name in recipes}
            for n, one in zip(numbers, lessons, strict=True)
        ]

    # In a paper's order the folds share one preparation, so each job takes many.
    n_tasks = min(workspace.jobs, len(folds)) if params.training.paper_order else len(folds)
    batches = np.array_split(np.arange(len(folds)), n_tasks)
    draws = [
        (name, some.tolist())
        for name, recipe in recipes.items()
        for some in np.array_split(np.arange(recipe.candidate.permutations), 5 * workspace.jobs)
        if len(some)
    ]
    tasks = [delayed(fit_folds)(batch.tolist(), records) for batch in batches]
    tasks += [delayed(null_scores)(recipes[name], records, some) for name, some in draws]
    parallel = Parallel(min(workspace.jobs, len(tasks)), return_as="generator", batch_size=1)
    done = list(track(parallel(tasks), len(tasks), group))

    athletes = records.keys.get("athlete")
    numbered = athletes is not None and athletes.str.fullmatch(r"0|[1-9][0-9]{0,17}").all()
    for name in recipes:
        frames, logs = zip(*(fold[name] for batch in done[:n_tasks] for fold in batch), strict=True)
        predictions = pd.concat(frames, ignore_index=True)
        if numbered and not records.layout.club:  # as the input reads
            predictions["athlete"] = predictions["athlete"].astype("int64")
        drawn = zip(draws, done[n_tasks:], strict=True)
        nulls = [scores for (of, _), some in drawn if of == name for scores in some]
        write_table(workspace.fits(name).with_suffix(".parquet"), predictions)
        write_json(workspace.fits(name), {"code": code, "folds": logs, "nulls": nulls})


def journal(workspace: Workspace, recipe: Recipe, code: str, fold: str) -> Path:
    """Named after all that a trial depends on. Asking for more trials continues the sweep."""
    candidate = recipe.candidate
    only_choices = all(spec.choices for spec in candidate.search.values())  # It may become a grid.
    key = digest(
        workspace.work / "records",
        code,
        candidate.recipe if only_choices else candidate.recipe | {"trials": None},
        recipe.windows,
        recipe.split,
        recipe.ctgan if recipe.candidate.balance == "ctgan" else None,
        recipe.training.model_dump(exclude={"seeds"}),
        recipe.seeds[0],
    )
    return workspace.state / f"optuna/{recipe.candidate.model}-{key}-{fold}.log"
