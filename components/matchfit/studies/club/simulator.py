"""An invented club with a known hazard: fixtures, microcycles, rotation, layoffs, missing days."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from matchfit.config.club import ClubSimulation
from matchfit.dataset.windows import fading_sum
from matchfit.errors import InputError, suggest
from matchfit.studies.club.simulated_hazards import HAZARDS, LOOKS_BACK, Past
from matchfit.studies.club.tables import Club

PRESEASON, SEASON_END, YEAR = 42, 329, 364  # days from the start of a preseason
BEFORE_MATCH = {1: 0.5, 2: 0.7, 3: 1.15, 4: 1.0}  # a session's size, by days to the match
# A load is its scale x volume x intensity ** power, with noise.
LOADS = {
    "srpe": (420, 1.0),
    "distance": (5500, 0.3),
    "sprint_distance": (150, 2.0),
    "minutes": (70, 0.0),
    "top_speed": (7.6, 0.25),
    "player_load": (520, 0.5),
    "high_speed_distance": (380, 1.5),
    "accelerations": (45, 0.8),
}


@dataclass(frozen=True)
class Plan:
    """What each athlete would do if never injured. Arrays are (n_days, n_athletes)."""

    is_match: np.ndarray  # (n_days,)
    played: np.ndarray
    exposure: np.ndarray
    loads: np.ndarray  # (n_variables, n_days, n_athletes)


def simulate_club(simulation: ClubSimulation, horizon: int) -> tuple[Club, pd.Series]:
    """The tables, and by athlete and date the true chance of an onset in the next `horizon` days.

    That chance knows the athlete's frailty, the hazard at the day's end and the squad's schedule,
    but not the loads to come. With `signal` and `frailty` 0, every fit day has the same hazard.
    """
    if simulation.hazard not in HAZARDS:
        choices = suggest(simulation.hazard, HAZARDS)
        raise InputError(f"params.yaml: unknown hazard {simulation.hazard!r}. {choices}")
    rng = np.random.default_rng(simulation.seed)
    plan = _plan(simulation, rng)
    exposure = plan.exposure ** min(simulation.signal, 1)
    loads, out, hazard, onsets = _live(simulation, plan, exposure, rng)

    names = np.array([f"Athlete {i + 1:02}" for i in range(simulation.athletes)])
    dates = pd.date_range(simulation.start, periods=simulation.days, unit="us")
    index = pd.MultiIndex.from_product([dates, names], names=["date", "athlete"])
    ahead = pd.Series(exposure.mean(axis=1))[::-1].rolling(horizon, 1).sum()[::-1].shift(-1)
    risk = -np.expm1(-hazard * ahead.fillna(0).to_numpy()[:, None])
    tables = {
        "sessions": _sessions(index, loads, plan.played, out, simulation.missing, rng),
        "injuries": _injuries(onsets, dates, names, rng),
        "wellness": _wellness(index, loads[0], rng),
        "fixtures": pd.DataFrame({"date": dates[plan.is_match]}),
        "days_off": pd.DataFrame({"date": dates[np.arange(simulation.days) % YEAR >= SEASON_END]}),
        "roster": pd.DataFrame({"athlete": names, "position": _positions(len(names))}),
    }
    return Club.of(tables), pd.Series(risk.ravel(), index)


def _plan(simulation: ClubSimulation, rng: np.random.Generator) -> Plan:
    shape = simulation.days, simulation.athletes
    day = np.arange(simulation.days)
    weekday = day % 7
    season = (day % YEAR >= PRESEASON) & (day % YEAR < SEASON_END)
    is_match = season & ((weekday == 5) | ((weekday == 2) & (rng.random(len(day)) < 0.35)))
    matches = np.r_[np.flatnonzero(is_match), 10**6]
    to_match = matches[np.searchsorted(matches, day)] - day
    size = np.select([to_match == n for n in BEFORE_MATCH], list(BEFORE_MATCH.values()), 0.0)
    size[(day % YEAR < PRESEASON) & (weekday != 6)] = 1.0

    # Rotation: the better an athlete's standing, the more often they start or come on.
    pick = rng.normal(size=shape[1]) + 1.2 * rng.normal(size=shape)
    rank = pick.argsort(axis=1).argsort(axis=1) / shape[1]
    match = is_match[:, None] * np.select([rank < 0.48, rank < 0.62], [1.0, 0.25], 0.0)
    after_match = np.roll(is_match, 1)[:, None]
    # The day after a match, starters recover and the others top up.
    training = np.where(after_match, np.where(np.roll(match, 1, 0) == 1, 0.3, 0.9), size[:, None])

    def drift(sd: float) -> np.ndarray:
        """Each athlete's own level, their blocks of lighter and heavier weeks, and the day."""
        slow = fading_sum((1 - 0.93**2) ** 0.5 * rng.normal(size=shape), 0.93)
        return np.exp(sd * (0.6 * rng.normal(size=shape[1]) + slow + 0.6 * rng.normal(size=shape)))

    volume = training * drift(0.25) + 1.35 * match
    intensity = drift(0.15) * np.where(match > 0, 1.4, 1.0)
    recipes = [*LOADS.items()]
    recipes += [("", (rng.uniform(10, 300), rng.uniform(0, 2))) for _ in range(73 - len(LOADS))]
    loads = [
        scale
        * intensity**power
        * (volume > 0 if name == "top_speed" else volume)
        * rng.lognormal(0, 0.03 + 0.08 * power, shape)
        for name, (scale, power) in recipes[: simulation.variables]
    ]
    return Plan(
        is_match, match > 0, (training > 0) + simulation.match_hazard * match, np.array(loads)
    )


def _live(
    simulation: ClubSimulation, plan: Plan, exposure: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[tuple[int, int, int]]]:
    """The plan, day by day, as injuries interrupt it: the loads, who was out, the hazard per unit
    of exposure at each day's end, and each onset's day, athlete and days lost."""
    n_days, n_athletes = exposure.shape
    loads = np.pad(plan.loads, [(0, 0), (LOOKS_BACK, 0), (0, 0)])
    loads[:, :LOOKS_BACK] = plan.loads[:, :PRESEASON].mean(axis=1, keepdims=True) / 2  # own work

    def shape(day: int) -> np.ndarray:
        return HAZARDS[simulation.hazard](Past(*loads[:3, day + 1 : day + 1 + LOOKS_BACK]))

    # The shape's scale and the base hazard are set on the plan, before any injury.
    planned = np.array([shape(day) for day in range(n_days)])
    exposed = planned[:-1][plan.exposure[1:] > 0]
    centre = exposed.mean()
    spread = exposed.std()
    frailty = rng.normal(0, simulation.frailty, n_athletes)

    def relative(values: np.ndarray) -> np.ndarray:
        return np.exp(simulation.signal * ((values - centre) / spread).clip(-2.5, 2.5) + frailty)

    base = simulation.injuries_a_year / 365 / (relative(planned[:-1]) * exposure[1:]).mean()
    hazard = np.zeros(exposure.shape)
    out = np.zeros(exposure.shape, bool)
    onsets = []
    for day in range(n_days):
        chance = -np.expm1(-hazard[day - 1] * exposure[day])
        for athlete in np.flatnonzero((rng.random(n_athletes) < chance) & ~out[day]):
            lost = int(np.clip(rng.lognormal(np.log(9), 0.8), 2, 90))
            onsets.append((day, int(athlete), lost))
            out[day + 1 : day + lost, athlete] = True
            layoff = loads[:, LOOKS_BACK + day + 1 : LOOKS_BACK + day + lost, athlete]
            layoff *= np.where(np.arange(layoff.shape[1]) < lost // 2, 0, 0.4)  # rest, then rehab
        hazard[day] = base * relative(shape(day))
    return loads[:, LOOKS_BACK:], out, hazard, onsets


def _sessions(
    index: pd.MultiIndex,
    loads: np.ndarray,
    played: np.ndarray,
    out: np.ndarray,
    missing: float,
    rng: np.random.Generator,
) -> pd.DataFrame:
    names = [*LOADS, *(f"load_{i + 1}" for i in range(len(LOADS), 73))][: len(loads)]
    table = pd.DataFrame(loads.reshape(len(loads), -1).T.round(1), index, names)
    kind = np.select([out, played], ["rehab", "match"], "training").ravel()
    took_part = loads[0].ravel() > 0
    table[rng.random(len(table)) < missing] = np.nan
    return table.assign(type=kind)[took_part].reset_index()


def _injuries(
    onsets: list[tuple[int, int, int]],
    dates: pd.DatetimeIndex,
    names: np.ndarray,
    rng: np.random.Generator,
) -> pd.DataFrame:
    day, athlete, lost = np.reshape(onsets, (-1, 3)).astype(int).T
    back = pd.Series(dates[day] + pd.to_timedelta(lost, unit="D"))
    injuries = {
        "athlete": names[athlete],
        "date": dates[day],
        "return_date": back.where(back <= dates[-1]),
        "contact": rng.choice(["no", "yes"], len(day), p=[0.75, 0.25]),
        "tissue": rng.choice(["muscle", "ligament", "tendon"], len(day), p=[0.7, 0.2, 0.1]),
    }
    return pd.DataFrame(injuries)


def _wellness(index: pd.MultiIndex, srpe: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Morning answers from 1 to 5. They echo recent load, and have no effect of their own."""
    yesterday = np.pad(srpe / srpe.mean() - 1, [(1, 0), (0, 0)])[:-1]
    tiredness = fading_sum(0.4 * yesterday, 0.6)
    answers = {
        item: 3
        + weight * tiredness
        + rng.normal(0, 0.4, srpe.shape[1])
        + rng.normal(0, 0.6, srpe.shape)
        for item, weight in {"fatigue": 0.9, "soreness": 0.6, "sleep": -0.2}.items()
    }
    table = pd.DataFrame({item: a.ravel().round().clip(1, 5) for item, a in answers.items()}, index)
    return table[rng.random(len(table)) < 0.8].reset_index()


def _positions(n_athletes: int) -> list[str]:
    outfield = ["defender", "midfielder", "forward"]
    return ["goalkeeper" if i % 12 == 11 else outfield[i % 3] for i in range(n_athletes)]
