"""A briefing as a page for the staff, a page for the coach, and a table."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, get_args

import pandas as pd

from matchfit.briefing.facts import Availability, Briefing, Entry, State
from matchfit.briefing.templating import environment
from matchfit.studies.club.missing_days import missing_message
from matchfit.studies.club.open_injuries import HOW_TO_END
from matchfit.studies.club.squad_days import AWAY_DAYS
from matchfit.studies.club.workload import CHRONIC

FOR_THE_COACH = {"athlete", "position", "injury_state", "expected_return", "state", "yesterday"}
FOR_THE_COACH |= {"loads", "played_days_ago", "sprint", "load_change", "session_missing"}
FROM_THE_MODEL = {"risk", "risk_if_plays", "risk_if_rested", "alert"}
FROM_THE_MODEL |= {"drivers", "advice", "load_change", "risk_after", "review"}
ONLY_ON_PAGES = {"footprint", "recent"}
Decided = Mapping[str, float | None]  # by athlete, the change of load that the staff decided on
_templates = environment()


def staff_page(briefing: Briefing, decided: Decided | None = None) -> str:
    return _templates.get_template("briefing.j2").render(page_values(briefing, False, decided))


def coach_page(briefing: Briefing, decided: Decided | None = None) -> str:
    return _templates.get_template("briefing.j2").render(page_values(briefing, True, decided))


def page_values(
    briefing: Briefing, coach: bool, decided: Decided | None = None, load: str | None = None
) -> dict[str, Any]:
    """What the sections' templates read. A coach's page is never given what it should not show."""
    decided = decided or {}
    if coach:
        briefing = _for_the_coach(briefing, decided)
    load = load if load in briefing.loads else next(iter(briefing.loads), "")
    return {
        "b": briefing,
        "coach": coach,
        "decided": decided,
        "availability": _by_availability(briefing, decided),
        "states": get_args(State),
        "loads": briefing.loads,
        "load": load,
        "has_matches": any(one.loads[load].full_match for one in briefing.athletes if one.loads),
        "missing": missing_messages(briefing),
        "n_taken_for_rest": _n_taken_for_rest(briefing),
        "away_days": AWAY_DAYS,
        "how_to_end_injuries": HOW_TO_END,
    }


def briefing_table(briefing: Briefing) -> pd.DataFrame:
    rows = []
    for entry in briefing.athletes:
        row: dict[str, Any] = {"athlete": entry.athlete, "as_of": briefing.as_of.isoformat()}
        row |= entry.model_dump(include={"state", "yesterday", "form_missing"})
        row["reasons"] = "; ".join(reason.text for reason in entry.reasons)
        if briefing.format > 1:
            row["availability"] = entry.availability
        if entry.sprint:
            row["days_since_near_top_speed"] = entry.sprint.days_ago
        if briefing.model:
            row["base_rate"] = round(briefing.model.base_rate, 4)
            row |= entry.model_dump(include=FROM_THE_MODEL)
            row |= entry.model_dump(include={"risk_low", "risk_high"}, exclude_none=True)
        for variable, load in entry.loads.items():
            figures = load.model_dump(exclude=ONLY_ON_PAGES, exclude_defaults=briefing.format == 1)
            row |= {f"{variable}_{name}": value for name, value in figures.items()}
        for item, answer in entry.wellness.items():
            row |= {
                f"{item}_{name}": value
                for name, value in answer.model_dump(include={"today", "usual"}).items()
            }
        if entry.remarks:
            row["remarks"] = "; ".join(entry.remarks)
        if entry.question:
            row["question"] = entry.question
        rows.append(row)
    return pd.DataFrame(rows, columns=None if rows else ["athlete", "state"])


def missing_messages(briefing: Briefing) -> list[str]:
    """Of the stretches without rows that reach into the morning's figures."""
    recent = [gap for gap in briefing.missing if (briefing.as_of - gap.last).days <= CHRONIC]
    return [missing_message(gap.first, gap.last) for gap in recent]


def _for_the_coach(briefing: Briefing, decided: Decided) -> Briefing:
    athletes = []
    for entry in briefing.athletes:
        shown = {field: getattr(entry, field) for field in FOR_THE_COACH}
        if entry.athlete in decided:
            del shown["load_change"]  # The decision takes the place of the advice.
        athletes.append(Entry(**shown, reasons=[one for one in entry.reasons if not one.medical]))
    athletes.sort(key=lambda entry: entry.athlete)  # Their order tells of their risk.
    withheld: dict[str, Any] = dict.fromkeys(["model", "evidence", "last_form"])
    withheld |= {"notices": [], "warnings": []}
    return briefing.model_copy(update={"athletes": athletes, **withheld})


def _by_availability(briefing: Briefing, decided: Decided) -> dict[str, list[Entry]]:
    """An athlete whose load the staff have lowered for the day counts as modified."""
    groups: dict[str, list[Entry]] = {state: [] for state in get_args(Availability)}
    for entry in sorted(briefing.athletes, key=lambda entry: entry.athlete):
        is_lowered = entry.availability == "available" and (decided.get(entry.athlete) or 0) < 0
        groups["modified" if is_lowered else entry.availability].append(entry)
    return groups


def _n_taken_for_rest(briefing: Briefing) -> int:
    """The days since the last session, other than today, that were not declared off."""
    first = (briefing.last_session or briefing.as_of) + timedelta(days=1)
    days = (first + timedelta(days=n) for n in range((briefing.as_of - first).days))
    return sum(not any(off.first <= day <= off.last for off in briefing.days_off) for day in days)
