"""Tune and fit one entry of `candidates` in every fold, and store its held-out predictions."""

from functools import partial

import pandas as pd

from matchfit.errors import InputError
from matchfit.models.registry import model_module
from matchfit.stored.dataset import read_dataset, read_folds
from matchfit.studies.registry import study_module, study_of
from matchfit.training.cross_validation import cross_validate, recipe_for
from matchfit.training.recipe import Recipe
from matchfit.training.saved_model import save_model
from matchfit.training.tuning import Journal
from matchfit_flows.stages.parallel import spread
from matchfit_flows.workspace.files import digest, write_json, write_table
from matchfit_flows.workspace.folder import Workspace

SMALL_TABLE_ROWS = 5000


def run(workspace: Workspace, group: str) -> None:
    params = workspace.params
    candidates = params.groups[group]
    recipes = {n: recipe_for(params, c, workspace.settings.device) for n, c in candidates.items()}
    dataset = read_dataset(workspace)
    folds = read_folds(workspace, dataset)
    code = workspace.code(f"train/{group}").read_text().strip()
    generated = None
    if any(c.balance == "ctgan" for c in candidates.values()) and not params.split.every:
        generated = [pd.read_parquet(workspace.synthetic(n)) for n in range(len(folds))]
    modules = [__name__, study_module(params.data.kind)]
    modules += [model_module(candidate.model) for candidate in candidates.values()]
    is_small = len(dataset) <= SMALL_TABLE_ROWS

    fits = cross_validate(
        recipes,
        dataset,
        folds,
        permute=study_of(dataset.schema.data).permute,
        journals={n: journal(workspace, r, code) for n, r in recipes.items() if r.candidate.trials},
        generated=generated,
        run_tasks=partial(spread, workspace, name=group, modules=modules, may_be_quick=is_small),
        jobs=workspace.jobs,
    )

    for name, (predictions, log, models) in fits.items():
        file = workspace.fits(name)
        write_json(file, log.model_copy(update={"code": code}))
        write_table(file.with_suffix(".parquet"), predictions)
        for number, model in enumerate(models):
            save_model(model, workspace.kept_model(name, number))


def warm_up(workspace: Workspace) -> None:
    """Most models would load SciPy's solvers at their first fit."""
    import scipy.optimize  # noqa: F401


def journal(workspace: Workspace, recipe: Recipe, code: str) -> Journal:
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
    name = f"{candidate.model.rpartition(':')[2]}-{key}"
    server = workspace.settings.optuna_storage
    if server and candidate.trials:
        from sqlalchemy.exc import DBAPIError

        try:  # Folds that all made its tables at once would race.
            Journal(server, "matchfit").open()
        except (DBAPIError, ImportError) as error:
            raise InputError(f"Optuna's storage at {server} cannot be used: {error}") from None
    return Journal(server or workspace.state / "optuna", name)
