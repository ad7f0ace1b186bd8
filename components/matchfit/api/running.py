"""The stages of a study, one after another in this process, with no file between them."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from matchfit.api.threads import fixed_threads, n_jobs, side_by_side
from matchfit.config.params import Params
from matchfit.dataset.dataset import Dataset
from matchfit.dataset.splits import Fold
from matchfit.evaluation.comparison import compare, study_judge
from matchfit.evaluation.effects.results import Explanation
from matchfit.evaluation.results import Choice, Comparison, Inspection, Metrics, SyntheticAudit
from matchfit.studies.registry import study_of
from matchfit.training.cross_validation import CandidateFit, cross_validate, recipe_for
from matchfit.training.final_model import About, fit_final
from matchfit.training.recipe import Recipe
from matchfit.training.risk_model import RiskModel
from matchfit.training.saved_model import save_model
from matchfit.training.suspects import refit_without_suspects
from matchfit.training.synthetic_rows import ctgan_rows

QUIET_SECONDS = 15  # at least, between two lines of progress
Fits = dict[str, CandidateFit]  # by candidate


def augment(
    params: Params, dataset: Dataset, folds: list[Fold]
) -> tuple[list[pd.DataFrame], list[SyntheticAudit]]:
    """CTGAN's rows for each fold, and their audits."""
    if not params.uses_ctgan or params.split.every:  # In a walk, each refit makes its own rows.
        return [], []
    settings = params.history, params.split, params.ctgan
    made = [ctgan_rows(dataset, fold, *settings, "auto") for fold in folds]
    audits = [audit.model_copy(update={"fold": n}) for n, (_, audit) in enumerate(made) if audit]
    return [rows for rows, _ in made], audits


def train(
    params: Params,
    dataset: Dataset,
    folds: list[Fold],
    generated: list[pd.DataFrame],
    announce: Callable[[str], None],
) -> Fits:
    """Candidates whose rows are prepared alike share that work."""
    groups: dict[tuple[str, int], dict[str, Recipe]] = {}
    for name, candidate in params.candidates.items():
        group = candidate.preparation, n_jobs(params, candidate)
        groups.setdefault(group, {})[name] = recipe_for(params, candidate)
    fits: Fits = {}
    for (_, jobs), recipes in groups.items():
        announce(f"Fitting {', '.join(recipes)}.")
        uses_ctgan = any(recipe.candidate.balance == "ctgan" for recipe in recipes.values())
        fits |= cross_validate(
            recipes,
            dataset,
            folds,
            permute=study_of(dataset.schema.data).permute,
            generated=generated if uses_ctgan else None,
            run_tasks=partial(_with_progress, announce, jobs, params.training.threads),
        )
    return {name: fits[name] for name in params.candidates}


def _with_progress(
    announce: Callable[[str], None], jobs: int, n_threads: int, tasks: Sequence[Callable[[], Any]]
) -> list[Any]:
    done: list[Any] = []
    announced = time.monotonic()
    for result in side_by_side(tasks, jobs, n_threads):
        done.append(result)
        if len(done) < len(tasks) and time.monotonic() - announced > QUIET_SECONDS:
            announce(f"  {len(done)} of {len(tasks)} done")
            announced = time.monotonic()
    return done


def judge_all(
    params: Params, dataset: Dataset, folds: list[Fold], fits: Fits
) -> tuple[Metrics, Comparison]:
    judge = study_judge(params, dataset, folds)
    predictions = {name: fit.predictions for name, fit in fits.items()}
    logs = {name: fit.log for name, fit in fits.items()}
    metrics, comparison = compare(params, dataset, judge, predictions, logs, n_jobs(params))
    if comparison.suspects:
        without = refit_without_suspects(params, dataset, folds, judge, comparison)
        comparison.without_suspects = without
    return metrics, comparison


def inspect(params: Params, dataset: Dataset, folds: list[Fold], fits: Fits) -> Inspection | None:
    if not params.inspected:
        return None
    from matchfit.studies.records import inspection  # It imports PyTorch.

    model = fits[params.inspected].models[0]
    with TemporaryDirectory() as folder:
        save_model(model, file := Path(folder, "model"))
        size = file.stat().st_size
    return inspection.inspect(model, size, dataset, folds[0], params)


def finalize(params: Params, dataset: Dataset, comparison: Comparison) -> tuple[RiskModel, About]:
    return fit_final(params, dataset, Choice.of(params, comparison.chosen, "", comparison.gate))


def explain(
    params: Params, dataset: Dataset, folds: list[Fold], chosen: str, fits: Fits, final: RiskModel
) -> Explanation:
    from matchfit.explanation import explain  # Most calls of `study` never ask for it.

    models = {name: fit.models for name, fit in fits.items()}
    with fixed_threads(params):
        return explain.explain(params, dataset, folds, chosen, models, final)
