"""Fit the chosen candidate on all rows, and save it as one model."""

from matchfit.params import Candidate
from matchfit.splits import check_folds, final_fold
from matchfit.storage import FORMAT, save_model
from matchfit.training import Recipe
from matchfit_flows.dataset import read_records
from matchfit_flows.files import read_json, write_json
from matchfit_flows.stages.train import journal
from matchfit_flows.workspace import Workspace


def run(workspace: Workspace) -> None:
    choice = read_json(workspace.work / "choice.json")
    candidate = Candidate.model_validate(choice["candidate"])
    recipe = Recipe.of(workspace.params, candidate, workspace.settings.device)
    records = read_records(workspace)
    fold = final_fold(records, recipe.split)
    check_folds(records, [fold])

    lesson = recipe.prepare(records, fold)
    tuned, _ = recipe.tune(lesson, journal(workspace, recipe, choice["code"], fold="final"))
    model = recipe.fit(lesson, tuned, recipe.seeds[0])
    write_json(
        workspace.model.with_name("about.json"),
        {
            "format": FORMAT,
            "candidate": choice["name"],
            "model": recipe.candidate.model,
            "balance": candidate.balance,
            "settings": recipe.candidate.settings | tuned,
            "classes": records.layout.classes,
            "features": model.preprocessor.features_,
        },
    )
    save_model(model, workspace.model)
