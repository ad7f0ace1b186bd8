"""A briefing as it is stored. Its pages and its CSV are drawn from this alone."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

FORMAT = 1
State = Literal["discuss", "watch", "usual", "not enough data", "injured"]


class Reason(BaseModel):
    text: str
    medical: bool = False  # and so kept from the coach's view
    size: float = 0  # in the athlete's own spreads


class Load(BaseModel):
    last_day: float | None
    week: float | None
    usual_week: float | None
    acwr: float | None
    footprint: list[float | None]  # by window, in SDs from the athlete's earlier days


class Answer(BaseModel):
    today: float | None
    usual: float | None


class Entry(BaseModel):
    athlete: str
    state: State = "usual"
    yesterday: State | None = None
    reasons: list[Reason] = []
    form_missing: bool = False
    session_missing: bool = False
    loads: dict[str, Load] = {}
    wellness: dict[str, Answer] = {}
    risk: float | None = None
    risk_if_plays: float | None = None
    risk_if_rested: float | None = None
    alert: bool = False
    drivers: str = ""
    advice: str = ""
    load_change: float | None = None
    risk_after: float | None = None
    review: str = ""


class ModelNote(BaseModel):
    version: str
    candidate: str
    question: str  # what its risk is of
    base_rate: float
    alert_budget: int


class Briefing(BaseModel):
    format: int = FORMAT
    as_of: date
    simulated: bool = False
    data_version: str
    model: ModelNote | None = None
    last_session: date | None
    last_form: date | None
    stale: bool
    match: date | None  # today's or tomorrow's
    warnings: list[str]
    windows: list[int]
    athletes: list[Entry]  # those to discuss first
