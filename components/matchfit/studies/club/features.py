"""A club's named sets of features. Each looks only at its own day and earlier ones.

A feature is named VARIABLE@MEASURE, and the transformer makes each variable one token.
"""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from matchfit.config.club import FeatureSet
from matchfit.dataset.feature_name import FeatureName, named
from matchfit.studies.club.availability import Availability
from matchfit.studies.club.calendar import Calendar
from matchfit.studies.club.match_features import MATCH_SETS
from matchfit.studies.club.smooth_loads import Block, recent_load, usual_load
from matchfit.studies.club.workload import ACUTE, Workload, against_own

MEASURES = {
    "uncoupled": ["acute", "chronic_uncoupled", "acwr_uncoupled"],
    "coupled": ["acute", "chronic", "acwr_coupled"],
    "ewma": ["acute_ewma", "chronic_ewma", "acwr_ewma"],
    "monotony": ["redi", "monotony", "strain"],
}
LOAD_SETS = {"day", "footprint", "acwr_zone", "recent_load", *MEASURES}
TEXT_SETS = ("acwr_zone", "position")  # Each is one column, of the set's own name.
# After a layoff a ratio can reach the hundreds, and would dwarf every other day's.
HIGHEST = {"acwr_uncoupled": 4.0, "monotony": 4.0}
RETURN_FADES = {"last_weeks": 14, "last_months": 90}  # days in which each falls to 1/e
ZONES = {"below 0.8": 0.8, "0.8 to 1.3": 1.3, "1.3 to 1.5": 1.5, "above 1.5": np.inf}


def club_features(
    calendar: Calendar, rows: np.ndarray, without: Collection[str] = ()
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The features of the calendar's `rows`, and each set's columns, `without` some sets."""
    settings = calendar.settings
    workload = calendar.workload
    blocks: dict[tuple[str, ...], np.ndarray] = {}
    sets: dict[str, list[str]] = {name: [] for name in settings.features if name not in without}
    for name in sets.keys() - TEXT_SETS:
        if name in MATCH_SETS:
            found = MATCH_SETS[name](calendar, rows)
        else:
            found = ((names, values[rows]) for names, values in _blocks(name, calendar, workload))
        for columns, values in found:
            sets[name] += columns
            blocks[tuple(columns)] = values
    order = sorted(blocks)
    X = pd.DataFrame(
        np.hstack([np.empty((len(rows), 0)), *(blocks[columns] for columns in order)]),
        index=calendar.availability.days.index[rows],
        columns=[column for columns in order for column in columns],
        copy=False,
    )
    if settings.absences_as_zero:
        X = X.fillna(0.0)
    if "acwr_zone" in sets:
        ratio = workload.acwr_coupled[rows, settings.variables.index(str(settings.load))]
        zone = pd.cut(ratio, [-np.inf, *ZONES.values()], labels=list(ZONES))
        X = pd.concat([X, pd.Series(zone, X.index, name="acwr_zone").astype("str")], axis=1)
        sets["acwr_zone"] = ["acwr_zone"]
    if "position" in sets and calendar.positions.notna().any():
        X = pd.concat([X, calendar.positions.iloc[rows].astype("str").rename("position")], axis=1)
        sets["position"] = ["position"]
    return X, sets


def injury_history(availability: Availability) -> Block:
    """On a day when the athlete is out, none of these tells when they will be back."""
    back = np.maximum(availability.since_return, 0)
    years = availability.days["age"].to_numpy() / 365
    history = {
        "count": availability.onsets,
        # A first week's injury is no rate of 52 a year.
        "rate": availability.onsets / (years + 0.5),
        **{name: np.exp(-back / days) for name, days in RETURN_FADES.items()},
    }
    names = [str(FeatureName("injuries", measure)) for measure in history]
    return names, np.column_stack(list(history.values()))


def _blocks(name: FeatureSet | str, calendar: Calendar, workload: Workload) -> Iterator[Block]:
    variables = calendar.settings.variables
    match name:
        case "day":
            yield named(variables, "sum1"), workload.value
        case "footprint":
            for window, sums in workload.sums(calendar.settings.windows):
                yield named(variables, f"sum{window}"), sums
                yield named(variables, f"change{window}"), workload.change(window)
        case "wellness":
            yield from _wellness_blocks(calendar.wellness, workload.age)
        case "wellness_week":
            yield from list(_wellness_blocks(calendar.wellness, workload.age))[-1:]
        case "recent_load":
            yield from recent_load(calendar)
        case "usual_load":
            yield from usual_load(calendar)
        case "injuries":
            yield injury_history(calendar.availability)
        case "noise":  # a control, as wide as the day's values
            noise = np.random.default_rng(0).normal(size=workload.value.shape)
            yield named(variables, "noise"), noise
        case _:
            for measure in MEASURES[name]:
                values = np.minimum(getattr(workload, measure), HIGHEST.get(measure, np.inf))
                yield named(variables, f"sum{ACUTE}" if measure == "acute" else measure), values


def _wellness_blocks(forms: pd.DataFrame, age: np.ndarray) -> Iterator[Block]:
    items = list(forms.columns)
    if not items:
        return
    answers = forms.to_numpy("float64")
    own = against_own(answers, age)
    yield named(items, "answer"), answers
    yield named(items, "own"), own
    # A day without a form counts as a usual one.
    yield named(items, "own_week"), Workload(np.nan_to_num(own), age).acute / ACUTE
