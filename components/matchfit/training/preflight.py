"""What a study will do, checked and counted before anything is fitted."""

from typing import NamedTuple

from matchfit.config.params import Params
from matchfit.dataset.cohort import Cohort
from matchfit.dataset.dataset import Dataset, check_size
from matchfit.dataset.splits import CROSS_FITTING_FOLDS, Fold, check_folds, n_repeats, study_folds
from matchfit.errors import InputError
from matchfit.evaluation.sample_size import sample_size
from matchfit.evaluation.screening import find_suspects
from matchfit.models.registry import model_class
from matchfit.training.cross_fitting import length_setting
from matchfit.training.cross_validation import recipe_for
from matchfit.training.tuning import search_space
from matchfit.training.walk_forward import Stretch, refuse_no_stretch, stretches

MOST_SUSPECTS = 5
SET_ELSEWHERE = {"random_state": "training.seeds", "device": "conf/settings.yaml"}


class Outline(NamedTuple):
    plan: str  # the study in a sentence
    sample_size: str
    doubts: list[str]  # what is odd about the data

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.plan, self.sample_size, *self.doubts]))


def check_candidates(params: Params, names: list[str] | None = None) -> None:
    for name in names or params.candidates:
        candidate = params.candidates[name]
        try:
            model = model_class(candidate.model)
            for setting in SET_ELSEWHERE.keys() & {*candidate.settings, *candidate.search}:
                raise InputError(f"{setting} is set in {SET_ELSEWHERE[setting]}, not here.")
            for setting, value in candidate.settings.items():
                model.check_setting(setting, value)
            search_space(model, candidate.search)
        except InputError as error:
            raise InputError(f"params.yaml, candidates.{name}: {error}") from None


def count_fits(
    params: Params, folds: list[Fold] | None = None, walks: dict[str, list[Stretch]] | None = None
) -> dict[str, int]:
    """The most fits each candidate can take; pruning makes it fewer."""
    cross_fitted = [fold.cross_fitted for fold in folds] if folds else [False] * params.n_folds
    counts = {}
    for name, candidate in params.candidates.items():
        recipe = recipe_for(params, candidate)
        inner = 1 if recipe.tunes_on_validation else params.training.inner_folds
        passes = 2 if length_setting(model_class(candidate.model)) else 1
        in_blocks = (candidate.trials + passes) * CROSS_FITTING_FOLDS
        if walks:
            n_models = sum(map(len, walks[name]))
            one_seed = [n_models + len(walks[name]) * in_blocks]
        else:
            n_models = len(cross_fitted)
            one_seed = [1 + (in_blocks if c else candidate.trials * inner) for c in cross_fitted]
        more_seeds = n_models * (len(recipe.seeds) - 1)
        refits = candidate.permutations * sum(one_seed[: params.n_folds])
        counts[name] = sum(one_seed) + more_seeds + refits + candidate.bias_variance
    return counts


def describe(params: Params, dataset: Dataset, cohort: Cohort) -> Outline:
    """Input that a stage would refuse is refused here, in seconds."""
    folds = study_folds(dataset, params.split)
    check_folds(dataset, folds, params.split)
    for candidate in params.candidates.values():
        check_size(len(dataset), len(recipe_for(params, candidate).selection.names(dataset)))
    walks = {}
    for name, candidate in params.candidates.items() if params.split.every else ():
        walks[name] = stretches(recipe_for(params, candidate), dataset, folds)
        refuse_no_stretch(name, walks[name])
    fits = count_fits(params, folds, walks)
    gans = len(folds) * params.ctgan.n_seeds if params.uses_ctgan else 0
    repeats = n_repeats(dataset, params.split)
    repeated = f", {repeats} times over" if repeats > 1 else ""
    if walks:
        repeated = f", walking forward in {len(folds)} blocks"
        uses_ctgan = [name for name, c in params.candidates.items() if c.balance == "ctgan"]
        gans = params.ctgan.n_seeds * sum(len(own) for name in uses_ctgan for own in walks[name])
    plan = (
        f"{len(dataset):,} {'' if params.data.file else 'simulated '}rows, split by "
        f"{params.split.by}{repeated}. The {params.study.budget} budget makes up to "
        f"{sum(fits.values()):,} fits of {len(fits)} candidates, {gans} of CTGAN, and then the "
        "final model."
    )
    suspects = [
        f"The predictor {suspect.column!r} may hold the answer: alone it has ROC AUC "
        f"{suspect.roc_auc:.3f}. If it is not known before the outcome, leave it out."
        for suspect in find_suspects(dataset, params.evaluation.known_beforehand)[:MOST_SUSPECTS]
    ]
    doubts = [*suspects, *(doubt.text for doubt in cohort.doubts)]
    return Outline(plan, _enough_data(params, dataset), doubts)


def _enough_data(params: Params, dataset: Dataset) -> str:
    """Of the candidates with the fewest and the most parameters."""
    sizes = {}
    for name in params.contenders:
        if (candidate := params.candidates[name]).model != "base_rate":
            features = recipe_for(params, candidate).selection.names(dataset)
            sizes[name] = sample_size(dataset, len(features), features)
    if not sizes:
        return ""
    least = min(sizes.values(), key=lambda size: size.parameters)
    most = max(sizes.values(), key=lambda size: size.parameters)
    need = f"{least.needed:,} {least.unit} for the {least.parameters:,} possible parameters"
    if most.parameters > least.parameters:
        need = (
            f"{least.needed:,} {least.unit} for the smallest candidate's {least.parameters:,} "
            f"possible parameters, and {most.needed:,} for the largest's {most.parameters:,}"
        )
    answer = "Enough data" if most.events >= most.needed else "Little data"
    return f"{answer}: Riley's criteria call for {need}. There are {most.events:,}."
