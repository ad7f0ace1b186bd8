"""A club's tables as one row per athlete and calendar day."""

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Self

import numpy as np
import pandas as pd

from matchfit.data import cells
from matchfit.data.diary import STRIDE, Diary, day_keys
from matchfit.data.params import ClubData, Rule, Target
from matchfit.data.tables import Club, measured
from matchfit.errors import InputError, suggest
from matchfit.features.workload import ACUTE, Workload
from matchfit.strict import column_key

MAX_YEARS = 15
MAX_CELLS = 30_000_000  # athlete-days x variables
MAIN_LOADS = ["srpe", "player_load", "distance"]
HIGHEST = r"(^|_)(top|max|maximum|peak)(_|$)"
AVERAGED = r"(^|_)(avg|average|mean|per|rate|pct|percent|rpe|hr|bpm)(_|$)|%|/"


@dataclass(frozen=True)
class Calendar:
    """From each athlete's first session to the club's last. All tables share the diary's rows.

    A load is 0 on a day without a session, and NaN if it was not recorded or the athlete was not
    at the club.
    """

    diary: Diary
    loads: pd.DataFrame
    wellness: pd.DataFrame
    positions: pd.Series
    settings: ClubData  # with the variables, their rules and the main load filled in

    @property
    def workload(self) -> Workload:
        return Workload(self.loads.to_numpy("float64"), self.diary.days["age"].to_numpy())

    @property
    def states(self) -> np.ndarray:
        days, main = self.diary.days, self.loads[self.settings.load]
        return np.select(
            [~days["present"], self.diary.injured, main.isna(), days["idle"] == 0],
            ["not at the club", "injured", "unknown", "active"],
            "rest",
        )

    def with_last_week(self, factor: float) -> Self:
        """As if every summed load of the last seven days had been `factor` times what it was."""
        dates = self.diary.days["date"]
        summed = [v for v, rule in self.settings.aggregate.items() if rule == "sum"]
        loads = self.loads.copy()
        loads.loc[dates > dates.max() - pd.Timedelta(days=ACUTE), summed] *= factor
        return replace(self, loads=loads)


def build_calendar(club: Club, settings: ClubData) -> Calendar:
    if club.sessions.empty:
        raise InputError("The club has no sessions. Add some with `matchfit import sessions FILE`.")
    settings = _filled_in(settings, club)
    athletes, club = _numbered(club)
    sessions = club.sessions.assign(key=day_keys(club.sessions["number"], club.sessions["date"]))
    fixture = sessions["date"].isin(club.fixtures["date"])
    sessions["type"] = sessions["type"].fillna(fixture.map({True: "match", False: "training"}))
    # A row of zeros is a rest day written out, or an unused substitute.
    took_part = sessions[~(sessions[settings.variables] == 0).all(axis=1)]
    if "minutes" in took_part:
        took_part = took_part[took_part["minutes"] != 0]

    days = _days(sessions, athletes, len(settings.variables))
    number, key = days["key"] // STRIDE, days["key"]
    roster = club.roster.groupby("number").last().reindex(number).set_axis(days.index)
    days["present"] = ~((days["date"] < roster["joined"]) | (days["date"] > roster["left"]))
    days["idle"] = key - key.where(key.isin(took_part["key"])).groupby(number).ffill()
    days["played"] = key.isin(took_part.loc[took_part["type"] == "match", "key"])

    loads = _daily_loads(sessions, settings.aggregate).reindex(key).set_axis(days.index)
    loads[days["present"] & ~key.isin(sessions["key"])] = 0.0
    forms = club.wellness.groupby(day_keys(club.wellness["number"], club.wellness["date"]))
    wellness = forms[measured("wellness", club.wellness.drop(columns="number"))].mean()
    with_team = took_part.loc[took_part["type"] != "rehab", "key"]
    return Calendar(
        Diary(days, _injuries(club.injuries, np.sort(with_team), settings.target)),
        loads.fillna(0.0) if settings.absences_as_zero else loads,
        wellness.reindex(key).set_axis(days.index),
        roster["position"].map(column_key, na_action="ignore"),
        settings,
    )


def _filled_in(settings: ClubData, club: Club) -> ClubData:
    found = measured("sessions", club.sessions)
    variables = settings.variables or [v for v in found if club.sessions[v].notna().any()]
    if not variables:
        raise InputError("The club's sessions have no load: every number in them is blank.")
    load = settings.load or next((v for v in MAIN_LOADS if v in variables), variables[0])
    for variable in [*variables, *settings.aggregate, load]:
        if variable not in found:
            raise InputError(
                f"The club's sessions have no load {variable!r}, which data.club names in "
                f"params.yaml. {suggest(variable, found)}"
            )
    variables = list(dict.fromkeys([*variables, load]))
    rules = {v: settings.aggregate.get(v) or _usual_rule(v) for v in variables}
    return settings.model_copy(update={"variables": variables, "aggregate": rules, "load": load})


def _usual_rule(variable: str) -> Rule:
    name = re.sub(r"[()\[\]]", "_", variable)
    if re.search(HIGHEST, name):
        return "max"
    return "mean" if re.search(AVERAGED, name) and "session_rpe" not in name else "sum"


def _numbered(club: Club) -> tuple[np.ndarray, Club]:
    """The athletes who have sessions, and the tables with each row's athlete as `number`.

    Names match across case, spacing and the roster's aliases. Other athletes' rows are left out.
    """
    roster = club.roster
    aliases = roster["aliases"].fillna("").str.split(r"\s*[;|]\s*")
    spellings = pd.concat([roster["athlete"], aliases.explode()]).astype("str")
    listed = pd.DataFrame(
        {"key": cells.folded(spellings), "name": roster["athlete"][spellings.index]}
    )
    listed = listed[listed["key"] != ""]
    if len(clash := listed[listed.groupby("key")["name"].transform("nunique") > 1]):
        raise InputError(f"The roster gives {clash['key'].iloc[0]!r} to more than one athlete.")
    written = club.sessions["athlete"].drop_duplicates()
    names = dict(zip(cells.folded(written)[::-1], written[::-1], strict=True))
    names |= dict(zip(listed["key"], listed["name"], strict=True))
    athletes = pd.Index(sorted(set(cells.folded(written).map(names))))

    tables = {}
    for kind in ("sessions", "injuries", "wellness", "roster"):
        table = getattr(club, kind)
        codes, spelt = pd.factorize(table["athlete"])
        keys = cells.folded(pd.Series(spelt, dtype="str"))
        for key in set(keys) - set(names):
            _refuse_near_match(kind, key, names)
        numbers = athletes.get_indexer(keys.map(names))[codes]
        tables[kind] = table.assign(number=numbers)[numbers >= 0]
    return athletes.to_numpy(), replace(club, **tables)


def _refuse_near_match(kind: str, key: str, names: dict[str, str]) -> None:
    """A misspelt name would silently lose an injury. Player 1 and Player 11 are no near match."""
    alike = [other for other in names if re.findall(r"\d+", other) == re.findall(r"\d+", key)]
    if close := get_close_matches(key, alike, n=1, cutoff=0.85):
        raise InputError(
            f"The club's {kind} name {key!r}, who has no sessions. If that is {names[close[0]]!r}, "
            "add the spelling to their aliases in the roster; if not, give them a row there."
        )


def _days(sessions: pd.DataFrame, athletes: np.ndarray, n_variables: int) -> pd.DataFrame:
    first, last = sessions.groupby("number")["date"].min(), sessions["date"].max()
    lengths = (last - first).dt.days.to_numpy() + 1
    if lengths.max() > MAX_YEARS * 366:
        raise InputError(
            f"The club's sessions run from {first.min():%Y-%m-%d} to {last:%Y-%m-%d}; the limit "
            f"is {MAX_YEARS} years. Is a date mistyped?"
        )
    if lengths.sum() * n_variables > MAX_CELLS:
        raise InputError(
            f"{lengths.sum():,} athlete-days of {n_variables} loads pass the limit of "
            f"{MAX_CELLS:,} values. Name fewer under data.club.variables in params.yaml."
        )
    number = np.arange(len(athletes)).repeat(lengths)
    age = np.arange(len(number)) - (lengths.cumsum() - lengths)[number]
    date = pd.Series(first.to_numpy()[number] + age.astype("timedelta64[D]"))
    days = {"key": day_keys(number, date), "athlete": athletes[number], "date": date, "age": age}
    return pd.DataFrame(days).rename_axis("row")


def _daily_loads(sessions: pd.DataFrame, rules: dict[str, Rule]) -> pd.DataFrame:
    """A day's sessions combined. A sum or a maximum with a part not recorded is unknown."""
    key = sessions["key"]
    of = {rule: sessions[[v for v in rules if rules[v] == rule]] for rule in ("sum", "max", "mean")}
    minutes = sessions.get("minutes", pd.Series(1.0, sessions.index))
    minutes = minutes.where((minutes > 0).groupby(key).transform("all"), 1.0)
    weights = of["mean"].notna().mul(minutes, axis=0).groupby(key).sum()
    parts = [
        of["sum"].groupby(key).sum(skipna=False),
        of["max"].groupby(key).max(skipna=False),
        of["mean"].mul(minutes, axis=0).groupby(key).sum() / weights.where(weights > 0),
    ]
    return pd.concat(parts, axis=1)[list(rules)].astype("float64")


def _injuries(table: pd.DataFrame, with_team: np.ndarray, target: Target) -> pd.DataFrame:
    """Without a return date, an athlete is out until their next session that is not rehab.

    A blank contact or tissue does not rule an injury out of the target. Two entries of one day,
    such as two sites, are one injury.
    """
    key = day_keys(table["number"].to_numpy(), table["date"])
    back = np.r_[with_team, np.inf][np.searchsorted(with_team, key, side="right")]
    until_session = np.where(back < (key // STRIDE + 1) * STRIDE, back - key, np.inf)
    days_out = (table["return_date"] - table["date"]).dt.days.to_numpy("float64")
    tissue = table["tissue"].map(column_key, na_action="ignore")
    counted = ~((table["contact"] == "yes") & target.non_contact)
    if target.tissues:
        counted &= tissue.isin(target.tissues) | tissue.isna()
    injuries = {
        "key": key,
        "days_out": np.where(np.isnan(days_out), until_session, days_out),
        "counted": counted.to_numpy(bool),
    }
    return pd.DataFrame(injuries).groupby("key", as_index=False).max()
