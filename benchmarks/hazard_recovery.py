"""How near the club preset's `hazard` comes to a simulated club's true risk, and what another
club's posterior is worth to a club in its first weeks."""

import time

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from presets import study

from matchfit.config.club import ClubData
from matchfit.dataset.dataset import Dataset
from matchfit.dataset.history import no_history, with_athletes
from matchfit.dataset.splits import NO_ROWS, Fold
from matchfit.evaluation.pooling import scorer_of
from matchfit.studies.club.simulated_hazards import HAZARDS
from matchfit.training.coefficients import starting_from
from matchfit.training.cross_validation import recipe_for
from matchfit.training.recipe import Recipe
from matchfit.training.risk_model import RiskModel
from matchfit.training.walk_forward import walk_forward

SEEDS = range(8000, 8004)  # No design was chosen on these clubs.
OTHER_CLUB = 100  # added to a seed
FIRST_WEEKS = pd.Timedelta(weeks=12)
LEAST_INJURIES = ClubData().least_injuries  # before which a club has no model to use
LAST_WEEKS = pd.Timedelta(weeks=4)


def simulated(shape: str, seed: int) -> tuple[Recipe, Dataset]:
    simulation = {"hazard": shape, "seed": seed}
    params, dataset = study("club", {"data": {"club": {"simulation": simulation}}})
    recipe = recipe_for(params, params.candidates["hazard"])
    return recipe, dataset.only(recipe.candidate.features)


def fitted(
    recipe: Recipe, dataset: Dataset, until: pd.Timestamp, prior: RiskModel | None = None
) -> RiskModel:
    rows = np.flatnonzero(dataset.keys["time"] <= until)
    prepared = recipe.prepare(dataset, Fold(rows, NO_ROWS, NO_ROWS))
    return recipe.fit(prepared, starting_from(prior, prepared.preprocessor) if prior else {}, 0)


def auc(walk: pd.DataFrame, risks: np.ndarray) -> float:
    """Within the walk's blocks, as a study measures it."""
    return scorer_of(walk.assign(p_0=1 - risks, p_1=risks)).plain()["roc_auc"]


def one_club(shape: str, seed: int) -> dict[str, object]:
    recipe, dataset = simulated(shape, seed)
    keys = dataset.keys
    past = with_athletes(no_history(keys.index), keys["athlete"])
    first, last = keys["time"].agg(["min", "max"])
    walk = walk_forward(recipe, dataset)
    scores = scorer_of(walk).plain()
    enough_on = keys["time"][keys["onset"]].sort_values().iloc[LEAST_INJURIES - 1]
    in_use = walk[walk["date"] > enough_on]
    highest = in_use[in_use["p_1"] > in_use["p_1"].quantile(0.95)]

    start = time.process_time()
    model = fitted(recipe, dataset, last - LAST_WEEKS)
    seconds = time.process_time() - start
    low, high = model.risk_interval(dataset.X, past).T
    covered = keys["hazard"].between(low, high)[keys["time"] > last - LAST_WEEKS]

    later = walk[walk["date"] > first + FIRST_WEEKS + pd.Timedelta(weeks=1)]
    other = fitted(*simulated(shape, seed + OTHER_CLUB), last)
    early = {}
    for name, prior in {"alone": None, "with a prior": other}.items():
        model = fitted(recipe, dataset, first + FIRST_WEEKS, prior)
        risks = model.predict_proba(dataset.X.loc[later["row"]], past.loc[later["row"]])
        early[name] = auc(later, risks[:, 1])
    return {
        "shape": shape,
        "injuries": keys["onset"].sum(),
        "auc": scores["roc_auc"],
        "true auc": auc(walk, keys["hazard"][walk["row"]].to_numpy()),
        "slope": scores["calibration_slope"],
        "observed / expected": walk["y"].mean() / walk["p_1"].mean(),
        "slope in use": scorer_of(in_use).plain()["calibration_slope"],
        "highest in use": highest["y"].mean() / highest["p_1"].mean(),
        "covered": covered.mean(),
        **early,
        "seconds": seconds,
    }


def main() -> None:
    clubs = (delayed(one_club)(shape, seed) for shape in HAZARDS for seed in SEEDS)
    table = pd.DataFrame(Parallel(-1)(clubs))
    table = pd.concat([table, table.assign(shape="all")])
    print(table.groupby("shape", sort=False).mean().round(3).to_string())


if __name__ == "__main__":
    main()
