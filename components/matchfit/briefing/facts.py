"""A briefing as it is stored. Its pages and its CSV are drawn from this alone.

Format 2 only adds fields, each with a default, so format 1 is read as it stands.
"""

from datetime import date
from typing import Literal, Self

from pydantic import BaseModel

from matchfit.evaluation.evidence import Evidence
from matchfit.evaluation.gate import GateTrial

FORMAT = 2
State = Literal["discuss", "watch", "not enough data", "usual", "injured"]  # in the page's order
Availability = Literal["available", "modified", "out"]


class Reason(BaseModel):
    text: str
    medical: bool = False  # and so kept from the coach's view
    size: float = 0  # in the athlete's own spreads; 0 for what is not worth a discussion


class Load(BaseModel):
    last_day: float | None
    week: float | None  # the sum, maximum or mean, by the load's rule
    estimated: bool = False  # whether some of the week's days are unknown
    usual_week: float | None
    acwr: float | None
    acwr_estimated: bool = False
    footprint: list[float | None]  # by window, in SDs from the athlete's earlier days
    usual_day: float | None = None  # on their earlier days like the last one
    full_match: float | None = None
    recent: list[float | None] = []  # the 28 days to the last one


class Answer(BaseModel):
    today: float | None
    usual: float | None
    size: float | None = None  # of today's, in their own spreads toward the bad end
    recent: list[float | None] = []  # the 28 days to today


class Sprint(BaseModel):
    """The last one near the athlete's top speed."""

    top_speed: float
    days_ago: int
    at_most: bool  # whether a later session's speed is unknown


class Entry(BaseModel):
    athlete: str
    position: str = ""
    injury_state: Availability | None = None  # while the log has an open injury
    expected_return: date | None = None
    injured_since: date | None = None
    injury_sites: str = ""
    state: State = "usual"
    yesterday: State | None = None
    reasons: list[Reason] = []
    question: str = ""  # for the medical staff, about an open injury
    form_missing: bool = False
    session_missing: bool = False
    loads: dict[str, Load] = {}
    played_days_ago: list[int] = []  # their matches of the last 28 days
    sprint: Sprint | None = None
    wellness: dict[str, Answer] = {}
    remarks: list[str] = []  # the last form's text, such as a pain site
    risk: float | None = None
    risk_low: float | None = None  # the ends of its 90% interval, if the model has one
    risk_high: float | None = None
    risk_if_plays: float | None = None
    risk_if_rested: float | None = None
    not_scored: str = ""  # why the model gives no risk
    alert: bool = False
    drivers: str = ""
    advice: str = ""
    load_change: float | None = None
    risk_after: float | None = None
    review: str = ""

    @property
    def availability(self) -> Availability:
        return self.injury_state or ("out" if self.state == "injured" else "available")


class ModelNote(BaseModel):
    version: str
    candidate: str
    question: str  # what its risk is of
    base_rate: float
    alert_budget: int
    recipe: str = ""  # the same through its refits
    no_load_advice: str = ""  # why there are no load drivers, load advice or what-ifs
    odds_factor: float = 1  # by which its odds were rescaled to the club's recent rate


class EvidenceNote(BaseModel):
    """Of the model that gives the risks or, without one, of the study's nearest candidate."""

    candidate: str
    evidence: Evidence
    load: Evidence | None = None  # that load adds anything
    live: Evidence | None = None  # on the risks as issued, since the promotion

    @classmethod
    def of(
        cls, candidate: str, trial: GateTrial, morning: date, live: Evidence | None = None
    ) -> Self:
        """As it stood on that morning. Live mornings add to the evidence where the study ends."""
        evidence = trial.evidence.followed_by(live) if live else trial.evidence
        return cls(
            candidate=candidate,
            evidence=evidence.before(morning),
            load=trial.load.before(morning) if trial.load else None,
            live=live.before(morning) if live else None,
        )


class Stretch(BaseModel):
    first: date
    last: date

    @property
    def n_days(self) -> int:
        return (self.last - self.first).days + 1


class Briefing(BaseModel):
    format: int = FORMAT
    as_of: date
    club: str = ""  # if the sessions name one
    simulated: bool = False
    data_version: str
    model: ModelNote | None = None
    evidence: EvidenceNote | None = None
    last_session: date | None
    last_form: date | None
    stale: bool  # whether the squad's files are missing up to yesterday
    missing: list[Stretch] = []  # without rows, and not taken for rest
    days_off: list[Stretch] = []  # the declared ones of the last 28 days
    match: date | None  # today's or tomorrow's
    day_name: str = ""  # in the microcycle, such as MD-3
    last_day_name: str = ""
    notices: list[str] = []  # of the inbox
    notice_counts: str = ""  # the same for the coach
    warnings: list[str]
    windows: list[int]
    rules: dict[str, str] = {}  # of the loads that are not summed
    units: dict[str, str] = {}  # in which the pages show the figures, which are in the stored ones
    athletes: list[Entry]  # those to discuss first
    n_away: int = 0  # athletes left out, after months without a load, a form or an injury

    @property
    def loads(self) -> list[str]:
        """The main one first. There are none while the loads are out of date."""
        return next((list(entry.loads) for entry in self.athletes if entry.loads), [])
