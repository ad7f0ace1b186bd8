"""The sessions that a club has planned, tried before they happen."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from matchfit.briefing.model_in_use import ModelInUse
from matchfit.briefing.shown import shown_calendar
from matchfit.briefing.squad import briefed_club
from matchfit.briefing.usual_days import usual_loads
from matchfit.config.params import Params
from matchfit.errors import InputError, suggest
from matchfit.io import cells
from matchfit.studies.club.calendar import Calendar
from matchfit.studies.club.measures import combined
from matchfit.studies.club.missing_days import DAY
from matchfit.studies.club.names import find_athlete
from matchfit.studies.club.tables import Club, measured
from matchfit.studies.club.workload_tables import workload_table

MOST_DAYS_AHEAD = 14
NO_WHAT_IF = "The model gives no risk for a plan, because"


def try_plan(
    club: Club, as_of: pd.Timestamp, params: Params, model: ModelInUse | None, plan: pd.DataFrame
) -> pd.DataFrame:
    """Per athlete of the plan: the main load of the week that ends with it and, with a model, the
    risk after it and after rest instead. Days that the plan skips are rest.

    If the model in use may give no what-ifs, `attrs["withheld"]` of the answers says why.
    """
    club = before_plan(briefed_club(club, params.briefing, as_of), as_of)
    plan = _checked(plan, club, as_of)
    end = plan["date"].max()
    days_ahead = (end - as_of).days
    athletes = plan["athlete"].unique()

    calendar = shown_calendar(club, params, as_of, days_ahead)
    main = calendar.settings.load
    workload = workload_table(with_plan(calendar, plan))
    last = workload[(workload["date"] == end) & (workload["variable"] == main)]
    last = last.set_index("athlete").loc[athletes]
    answers = pd.DataFrame({"through": end}, last.index)
    answers[f"{main}_7_days"] = last["acute"].round(1)
    answers[f"{main}_week_over_28_days"] = last["chronic"].round(1)
    if (estimated := last["acute_estimated"] | last["chronic_estimated"]).any():
        answers["estimated"] = estimated
    if model and model.no_load_advice:
        answers.attrs["withheld"] = f"{NO_WHAT_IF} {model.no_load_advice}."
    elif model and not model.obstacle(club, as_of):
        try:
            risks = plan_risks(model, club, params, as_of, {"risk": plan, "risk_if_rested": None})
        except InputError as error:
            raise InputError(f"it cannot be tried, because {error}") from None
        answers = answers.join(risks.round(3))
    return answers.reset_index()


def before_plan(club: Club, as_of: pd.Timestamp) -> Club:
    """What is known on that morning, with the later fixtures, which a plan is made around."""
    return replace(club.known_on(as_of).named(), fixtures=club.fixtures)


def plan_risks(
    model: ModelInUse,
    club: Club,
    params: Params,
    as_of: pd.Timestamp,
    plans: Mapping[str, pd.DataFrame | None],
) -> pd.DataFrame:
    """By athlete of the first plan, the risk on its last day after each plan. None is rest."""
    from matchfit.briefing.level import at_recent_rate  # They need scikit-learn, which is slow.
    from matchfit.briefing.risks import later_risks

    first = next(plan for plan in plans.values() if plan is not None)
    end = first["date"].max()
    calendar = model.calendar(club, params.club, as_of, days_ahead=(end - as_of).days)
    rows = calendar.rows_on(end)[first["athlete"].unique()]
    risks = pd.DataFrame(index=rows.index)
    planned = {n: calendar if p is None else with_plan(calendar, p) for n, p in plans.items()}
    try:
        model = at_recent_rate(model, calendar, as_of)
        for name, changed in planned.items():
            risks[name] = later_risks(model, changed, rows.to_numpy(), as_of)
    except Exception as error:  # A model may be a user's code.
        raise InputError(model.failure(error)) from None
    return risks


def with_plan(calendar: Calendar, plan: pd.DataFrame) -> Calendar:
    """A summed load that the plan leaves out keeps its usual proportion to those it gives."""
    days = calendar.availability.days
    rules = calendar.settings.aggregate
    places = pd.MultiIndex.from_frame(days[["athlete", "date"]])
    rows = pd.Series(places.get_indexer(pd.MultiIndex.from_frame(plan[["athlete", "date"]])))
    given = combined(plan.reindex(columns=list(rules)), rows.set_axis(plan.index), rules)
    usual = usual_loads(calendar, (days["idle"] == 0).to_numpy(), given.index.to_numpy())
    summed = [variable for variable, rule in rules.items() if rule == "sum"]
    size = (given[summed] / usual[summed].where(usual[summed] > 0)).mean(axis=1).fillna(1)
    usual[summed] = usual[summed].mul(size, axis=0)
    return calendar.with_loads(given.fillna(usual.mul(size > 0, axis=0)))


def _checked(plan: pd.DataFrame, club: Club, as_of: pd.Timestamp) -> pd.DataFrame:
    """With its athletes spelt as in the club's sessions."""
    if plan.empty or not plan["date"].between(as_of, as_of + MOST_DAYS_AHEAD * DAY).all():
        raise InputError(f"its dates must lie from {as_of:%Y-%m-%d} to {MOST_DAYS_AHEAD} days on.")
    for load in set(measured("sessions", plan)) - set(club.sessions):
        choices = suggest(load, measured("sessions", club.sessions))
        raise InputError(f"the club's sessions have no load {load!r}. {choices}")
    trained = set(club.sessions["athlete"])
    names = {key: athlete for key, athlete in club.names.items() if athlete in trained}
    return plan.assign(athlete=[find_athlete(name, names) for name in cells.names(plan["athlete"])])
