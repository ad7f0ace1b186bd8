"""A week that is planned for the squad or its positions, and what it makes of each athlete's."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

import pandas as pd

from matchfit.briefing.facts import Briefing, Entry
from matchfit.briefing.microcycle import Microcycle
from matchfit.briefing.model_in_use import ModelInUse
from matchfit.briefing.shown import shown_calendar
from matchfit.briefing.squad import briefed_club
from matchfit.briefing.usual import USUAL_DAYS, stored
from matchfit.briefing.what_if import NO_WHAT_IF, before_plan, plan_risks
from matchfit.config.params import Params
from matchfit.config.section import column_key
from matchfit.errors import InputError
from matchfit.studies.club.injury_log import MODIFIED, OUT, unavailable_on
from matchfit.studies.club.measures import amount, label
from matchfit.studies.club.missing_days import DAY
from matchfit.studies.club.tables import Club
from matchfit.studies.club.workload import ACUTE, CHRONIC

SQUAD = ""  # the group that everyone is in
HEAVY = 1.3  # as a share of the usual week
LIGHT = 0.6
Targets = Mapping[str, Mapping[date, float]]  # of one load: by group, and then by day


@dataclass
class PlannedWeek:
    entry: Entry
    days: list[float]
    usual: float | None
    warnings: list[str]
    risk: float | None = None
    usual_risk: float | None = None  # after the days that they usually have

    @property
    def total(self) -> float:
        return sum(self.days)


@dataclass
class Outcome:
    weeks: list[PlannedWeek]  # those with the most warnings first
    problem: str = ""  # why the model gives no response

    @property
    def heaviest_day(self) -> float:
        return max((max(week.days) for week in self.weeks), default=0) or 1


def group_of(entry: Entry) -> str:
    return column_key(entry.position) if entry.position else SQUAD


class Planner:
    """For one load, from a briefing's morning to `last`. The week is the last 7 of those days."""

    def __init__(
        self, club: Club, params: Params, briefing: Briefing, load: str, last: pd.Timestamp
    ) -> None:
        self.as_of = pd.Timestamp(briefing.as_of)
        self.params = params
        self.load = load
        club = briefed_club(club, params.briefing, self.as_of)
        self.club = before_plan(club, self.as_of)
        self.calendar = shown_calendar(self.club, params, self.as_of)
        self.cycle = Microcycle(self.calendar, club.fixtures["date"], self.as_of)
        self.dates = pd.date_range(self.as_of, last, unit="us")
        self.week = self.dates[-ACUTE:]
        self.days_off = self.dates[self.dates.isin(club.days_off["date"])]
        self.states = unavailable_on(club, params.club, self.as_of)["state"]
        self.entries = [
            entry
            for entry in briefing.athletes
            if load in entry.loads and self.states.get(entry.athlete) != OUT
        ]
        self.left_out = [entry for entry in briefing.athletes if entry not in self.entries]
        self.usual = self._usual_plan()

    def day_label(self, day: pd.Timestamp) -> str:
        name = "day off" if day in self.days_off else self.cycle.name(day)
        return "" if name == day.day_name() else name

    def without_target(self, targets: Targets, group: str, day: pd.Timestamp) -> float | None:
        """What the athletes of a group do that day on average, if the group has no target."""
        if group != SQUAD and day.date() in targets.get(SQUAD, {}):
            return targets[SQUAD][day.date()]
        members = [entry.athlete for entry in self.entries if group in (SQUAD, group_of(entry))]
        return stored(self.usual.loc[members, day].mean())

    def outcome(self, targets: Targets, model: ModelInUse | None) -> Outcome:
        plan = self._with_targets(targets)
        heaviest = self._recent(USUAL_DAYS).max()
        outcome = Outcome([])
        for entry in self.entries:
            days = plan.loc[entry.athlete, self.week]
            usual = entry.loads[self.load].usual_week
            warnings = list(_warnings(days, usual, heaviest[entry.athlete], self.load))
            # Usual days are medians, which hide a day of rest that moves from week to week.
            if days.min() > 0 and not days.equals(self.usual.loc[entry.athlete, self.week]):
                warnings.append("no day of rest")
            if self.states.get(entry.athlete) == MODIFIED:
                warnings.append("in modified training")
            outcome.weeks.append(PlannedWeek(entry, days.tolist(), usual, warnings))
        outcome.weeks.sort(key=lambda week: (-len(week.warnings), week.entry.athlete))
        if model and self.entries:
            self._add_risks(outcome, plan, model)
        return outcome

    def _usual_plan(self) -> pd.DataFrame:
        """Athletes by dates: what each usually does on such a day, and nothing on a day off.

        Where they have had too few such days, it is the squad's median. Failing that it is their
        mean day, or nothing until a week of theirs is known.
        """
        usual = pd.DataFrame({day: self.cycle.usual_day(day)[self.load] for day in self.dates})
        recent = self._recent(CHRONIC)
        mean_days = recent.mean().where(recent.count() >= ACUTE, 0)
        usual = usual.reindex(mean_days.index)
        usual = usual.fillna(usual.median()).where(pd.notna, mean_days, axis="index")
        usual[self.days_off] = 0.0
        return usual.loc[[entry.athlete for entry in self.entries]]

    def _with_targets(self, targets: Targets) -> pd.DataFrame:
        """A position's target outranks the squad's."""
        plan = self.usual.copy()
        for group in sorted(targets, key=lambda group: group != SQUAD):
            members = [group in (SQUAD, group_of(entry)) for entry in self.entries]
            for day in self.dates:
                if day.date() in targets[group]:
                    plan.loc[members, day] = targets[group][day.date()]
        return plan

    def _add_risks(self, outcome: Outcome, plan: pd.DataFrame, model: ModelInUse) -> None:
        if model.no_load_advice:
            outcome.problem = f"{NO_WHAT_IF} {model.no_load_advice}."
            return
        if self.load not in model.settings.variables:
            outcome.problem = f"The model gives no response: it does not use {label(self.load)}."
            return
        plans = {"risk": self._as_sessions(plan), "usual_risk": self._as_sessions(self.usual)}
        try:
            risks = plan_risks(model, self.club, self.params, self.as_of, plans)
        except InputError as error:
            outcome.problem = f"The model gives no response: {error}"
            return
        for week in outcome.weeks:
            week.risk, week.usual_risk = map(stored, risks.loc[week.entry.athlete])

    def _as_sessions(self, plan: pd.DataFrame) -> pd.DataFrame:
        days = plan.rename_axis(index="athlete", columns="date").stack()
        return days.rename(self.load).reset_index()

    def _recent(self, n_days: int) -> "pd.api.typing.SeriesGroupBy":
        days = self.calendar.availability.days
        is_recent = days["date"].between(self.as_of - n_days * DAY, self.as_of - DAY)
        return self.calendar.loads[self.load][is_recent].groupby(days["athlete"][is_recent])


def _warnings(days: pd.Series, usual: float | None, heaviest: float, load: str) -> Iterator[str]:
    if not usual:
        if days.any():
            yield "no usual week to compare with"
    elif (share := days.sum() / usual) > HEAVY:
        yield f"{share - 1:.0%} above their usual week"
    elif share < LIGHT:
        yield f"{1 - share:.0%} below their usual week"
    if days.max() > heaviest:
        yield (
            f"{days.idxmax():%A} is above their heaviest day of the last {USUAL_DAYS // ACUTE} "
            f"weeks, {amount(load, heaviest)}"
        )
