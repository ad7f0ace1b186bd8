"""How often the gate admits a true signal, noise, and load advice without cause.

Each simulated club is walked forward once, with the club preset. Past blocks do not move as data
grows, so that walk holds every weekly try: a club was ever promoted if its evidence ever stood at
20. Most candidates are left out, as they would cost a minute a club. `hazard` keeps its half of the
weight, and on noise the other half goes to `load_only`. The 400 clubs of two seasons are refitted
less often than the preset's, which changes nothing of how often they are tried.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from presets import preset_params

from matchfit.config.club import ClubSimulation
from matchfit.config.params import Params
from matchfit.errors import NoModelError
from matchfit.evaluation.gate import Gate, admitted, study_gate
from matchfit.studies.club.calendar import build_calendar
from matchfit.studies.club.cohort import club_dataset
from matchfit.studies.club.simulated_hazards import HAZARDS
from matchfit.studies.club.simulator import YEAR, simulate_club
from matchfit.studies.club.tables import Club, complete
from matchfit.training.cross_validation import recipe_for
from matchfit.training.walk_forward import walk_forward

SQUAD = {"athletes": 25, "injuries_a_year": 2}
FIRST_SEED = 7000  # No design was chosen on these clubs.
CLUBS_A_SHAPE = 10
NULL_CLUBS = 200
FRAILTIES = [0.3, 0.6, 0.9, 1.2]
DRIFT = 0.3, 1.7  # times the usual rate, from the first day to the last
DAYS_OUT = 10


@cache
def club_preset() -> Params:
    return preset_params("club", {})


def tried(club: Club, refit_every: dict[str, int]) -> Gate:
    """With these of the preset's candidates, each refitted after so many days."""
    params = club_preset()
    candidates = {
        name: params.candidates[name].model_copy(update={"refit_every": days})
        for name, days in refit_every.items()
    }
    params = params.model_copy(update={"candidates": candidates})
    try:
        dataset = club_dataset(build_calendar(club, params.club))[0]
    except NoModelError:
        return {}
    predictions = {
        name: walk_forward(recipe_for(params, candidate), dataset)
        for name, candidate in params.candidates.items()
    }
    return study_gate(params, dataset, predictions)


def simulated(number: int, seasons: int, **changes: object) -> Club:
    simulation = SQUAD | {"days": seasons * YEAR, "seed": FIRST_SEED + number} | changes
    return simulate_club(ClubSimulation.model_validate(simulation), horizon=7)[0]


def drifting(number: int) -> Club:
    """All fit athletes share one hazard, which rises steadily, as when a club logs ever more."""
    club = simulated(number, 2, signal=0, frailty=0, injuries_a_year=1e-9)
    rng = np.random.default_rng(FIRST_SEED + number)
    days = pd.date_range(club.sessions["date"].min(), periods=2 * YEAR, unit="us")
    hazards = np.linspace(*DRIFT, len(days)) * SQUAD["injuries_a_year"] / 365
    sessions = club.sessions
    onsets = []
    for athlete in club.roster["athlete"]:
        back = days[0]
        for day in days[rng.random(len(days)) < hazards]:
            if day >= back:
                back = day + pd.Timedelta(days=DAYS_OUT)
                onsets.append({"athlete": athlete, "date": day, "return_date": back})
                is_out = sessions["date"].between(day, back, inclusive="neither")
                sessions = sessions[~(is_out & (sessions["athlete"] == athlete))]
    injuries = complete("injuries", pd.DataFrame(onsets))
    return replace(club, sessions=sessions.reset_index(drop=True), injuries=injuries)


def with_signal(number: int) -> dict[str, object]:
    shape = list(HAZARDS)[number // CLUBS_A_SHAPE]
    gate = tried(simulated(number, 1, hazard=shape), {"hazard": 7, "reference": 7})
    return {
        "clubs": shape,
        "promoted": admitted(gate) is not None,
        "load advice": any(trial.load_adds for trial in gate.values()),
    }


def with_noise(number: int) -> dict[str, object]:
    is_drifting = number % 2 == 1
    club = drifting(number) if is_drifting else simulated(number, 2, signal=0, frailty=0)
    gate = tried(club, {"hazard": 28, "load_only": 182})
    return {
        "clubs": "drifting rate" if is_drifting else "steady rate",
        "ever promoted": any(trial.evidence.reached_on for trial in gate.values()),
    }


def with_frailty(number: int) -> dict[str, object]:
    frailty = FRAILTIES[number % len(FRAILTIES)]
    gate = tried(simulated(number, 2, signal=0, frailty=frailty), {"hazard": 28, "reference": 28})
    promoted = [trial for trial in gate.values() if trial.evidence.reached_on]
    return {
        "clubs": f"frailty {frailty}",
        "ever promoted": bool(promoted),
        "ever given load advice": any(trial.load and trial.load.reached_on for trial in promoted),
    }


TESTS = {
    "One season with signal": (with_signal, CLUBS_A_SHAPE * len(HAZARDS)),
    "Two seasons of noise": (with_noise, NULL_CLUBS),
    "Two seasons of frailty alone": (with_frailty, NULL_CLUBS),
}


def summary(rows: list[dict[str, object]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    groups = pd.concat([table, table.assign(clubs="all")]).groupby("clubs", sort=False)
    return groups.sum().assign(of=groups.size())


def main() -> None:
    parallel = Parallel(-1, backend="multiprocessing")  # Loky cannot send cached functions.
    for title, (one_club, n_clubs) in TESTS.items():
        rows = parallel(delayed(one_club)(number) for number in range(n_clubs))
        print(f"\n{title}\n{summary(rows)}")


if __name__ == "__main__":
    main()
