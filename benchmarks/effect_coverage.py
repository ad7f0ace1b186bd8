"""How often the 95% intervals of a report's odds and hazard ratios cover the planted effects.

Every athlete has a frailty of their own, and predictors that stay alike from row to row. An
effect is planted in the log odds of each athlete.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from presets import preset_params, study
from scipy.signal import lfilter
from scipy.special import expit, logit

from matchfit.config.options import columns_overlay
from matchfit.config.params import Params
from matchfit.dataset.dataset import Dataset
from matchfit.evaluation.effects.results import Ratios
from matchfit.explanation.explain import candidate_ratios
from matchfit.studies.registry import study_of

STUDIES = {"logistic": 150, "hazard": 100}  # for each case
# athletes, rows each, and the SD of the frailties
RECORDS = [
    (10, 40, 0.5),
    (18, 25, 0.5),
    (60, 30, 0.5),
    (300, 1, 0),
    (18, 25, 1),
    (60, 30, 1),
    (150, 100, 1),
]
CLUBS = [(15, 365, 0.5), (25, 365, 0.5), (40, 730, 0.5), (40, 730, 1)]  # with days
PLANTED = {"load": 0.5 / 150, "sleep": -0.3, "age": 0.05, "mood": 0.0, "surface": 0.4}  # per unit
DAILY_HAZARD = 0.006
LOAD_EFFECT = 0.4  # in log odds for a standard deviation


@cache
def records_params() -> Params:
    columns = {"label": "hurt", "athlete": "who"}
    return preset_params("multimodal", columns_overlay(columns, "multimodal", has_data=True))


def logistic_study(n_athletes: int, n_rows: int, frailty_sd: float, seed: int) -> Iterator[dict]:
    rng = np.random.default_rng(seed)

    def own_level() -> np.ndarray:
        return rng.normal(size=n_athletes).repeat(n_rows)

    def series() -> np.ndarray:
        drift = lfilter([0.8], [1, -0.6], rng.normal(size=(n_athletes, n_rows))).ravel()
        return 0.6 * own_level() + 0.8 * drift

    table = pd.DataFrame(
        {
            "load": 500 + 150 * series(),
            "sleep": 7 + series(),
            "age": 25 + 4 * own_level(),
            "mood": series(),
            "surface": (rng.random(n_athletes * n_rows) < 0.3) * 1.0,
        }
    )
    log_odds = (table - table.mean()) @ pd.Series(PLANTED) + frailty_sd * own_level()
    table["hurt"] = rng.random(len(table)) < expit(logit(0.15) + log_odds)
    table["who"] = np.arange(n_athletes).repeat(n_rows)
    params = records_params()
    dataset, _ = study_of(params.data).load(table.round(3))
    yield from coverage(candidate_ratios(params, dataset, "logistic"), PLANTED, alone=None)


@cache
def club(n_athletes: int, n_days: int, seed: int) -> tuple[Params, Dataset]:
    simulation = {"athletes": n_athletes, "days": n_days, "seed": seed, "injuries_a_year": 4}
    return study("club", {"data": {"club": {"simulation": simulation, "least_injuries": 3}}})


def hazard_study(n_athletes: int, n_days: int, frailty_sd: float, seed: int) -> Iterator[dict]:
    """A simulated club's own terms, with new onsets that depend on one of them."""
    rng = np.random.default_rng(seed)
    params, dataset = club(n_athletes, n_days, seed % 2)
    term = dataset.schema.sets["recent_load"][0]
    load = dataset.X[term].fillna(dataset.X[term].median())
    effect = LOAD_EFFECT / load.std()
    frailties = rng.normal(-(frailty_sd**2) / 2, frailty_sd, n_athletes)[dataset.athletes]
    hazard = expit(logit(DAILY_HAZARD) + effect * (load - load.mean()) + frailties)
    onsets = rng.random(len(dataset)) < hazard
    dataset = replace(dataset, keys=dataset.keys.assign(onset=onsets, y=onsets * 1))
    yield from coverage(candidate_ratios(params, dataset, "hazard"), {term: effect}, alone=term)


def coverage(found: Ratios, planted: dict[str, float], alone: str | None) -> Iterator[dict]:
    """Of the adjusted ratios. Without them, only a predictor that acts `alone` has a true value."""
    for own in found.associations:
        truth = np.exp(planted.get(own.predictor, 0) * (own.per or 1))
        averaged = own.adjusted or (own.unadjusted if own.predictor == alone else None)
        if averaged and np.isfinite(averaged.value):
            within = own.within_athlete or averaged
            yield {
                "planted": truth != 1,
                "events": found.events,
                "within": within.low <= truth <= within.high,
                "averaged": averaged.low <= truth <= averaged.high,
            }


def measure(model: str, case: tuple[int, int, float], n_studies: int) -> dict:
    simulate = logistic_study if model == "logistic" else hazard_study
    rows = pd.DataFrame([row for seed in range(n_studies) for row in simulate(*case, seed)])
    planted = rows[rows["planted"]]
    absent = rows[~rows["planted"]]
    return {
        "model": model,
        "case": case,
        "events": rows["events"].median(),
        "planted effects": len(planted),
        "covered within an athlete": planted["within"].mean(),
        "covered by the averaged ratio": planted["averaged"].mean(),
        "absent effects": len(absent),
        "of those, covered": absent["averaged"].mean(),
    }


def main() -> None:
    cases = {"logistic": RECORDS, "hazard": CLUBS}
    jobs = (
        delayed(measure)(model, case, STUDIES[model]) for model in cases for case in cases[model]
    )
    parallel = Parallel(-1, backend="multiprocessing")  # Loky cannot send cached functions.
    print(pd.DataFrame(parallel(jobs)).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
