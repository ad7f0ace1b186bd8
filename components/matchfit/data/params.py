"""The `data` section of params.yaml: what is read, and how it becomes rows and a label."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from matchfit.errors import suggest
from matchfit.strict import Column, Seed, Strict

GROUPS = {  # Table 1 of the DHNN-WF paper
    "load structure": ["s_tc", "m_tc", "l_tc"],
    "metabolic ability": ["aet", "ant", "hyt"],
    "muscle strength": ["mse", "lse"],
    "regional effect": ["bft", "obt", "bet"],
    "recovery": ["s_tpr", "l_tpr"],
}
INDICATORS = [name for group in GROUPS.values() for name in group]

Rule = Literal["sum", "max", "mean"]
FeatureSet = Literal[
    "day",
    "uncoupled",
    "coupled",
    "ewma",
    "footprint",
    "monotony",
    "acwr_zone",
    "wellness",
    "injuries",
    "noise",
]


class Roles(Strict):
    """The inputs of the five indicators. An indicator is left out when one of its roles is."""

    sleep: Column | None = None
    recovery: Column | None = None
    load: Column | None = None
    duration: Column | None = None
    age: Column | None = None

    @property
    def columns(self) -> list[str]:
        return [column for _, column in self if column]


class Columns(Strict):
    """What the columns of a records file mean. Any column not named here is a predictor."""

    label: Column
    classes: list[str] | None = Field(default=None, min_length=2)
    athlete: Column | None = None
    time: Column | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    categorical: list[Column] = []
    ignore: list[Column] = []
    roles: Roles = Roles()
    limits: dict[Column, tuple[float | None, float | None]] = {}

    @property
    def ids(self) -> list[str]:
        return [column for column in (self.athlete, self.time) if column]

    @property
    def named_predictors(self) -> list[str]:
        return list(dict.fromkeys([*self.roles.columns, *self.categorical, *self.limits]))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        reserved = [self.label, *self.ids]
        if len(set(reserved)) < len(reserved):
            raise ValueError("label, athlete and time must be different columns")
        for column in self.named_predictors:
            if column in reserved:
                raise ValueError(f"{column!r} is an id or the label, so it cannot be a feature")
        for column in self.ignore:
            if column in reserved + self.named_predictors:
                raise ValueError(f"{column!r} is both in use and under ignore")
        for column in self.categorical:
            if column in self.roles.columns or column in self.limits:
                raise ValueError(f"{column!r} has a role or limits, so it cannot be categorical")
        for column, (low, high) in self.limits.items():
            if low is not None and high is not None and low > high:
                raise ValueError(f"the limits of {column!r} must be [lowest, highest]")
        return self


class Simulation(Strict):
    athletes: int = Field(default=60, ge=2, le=2000)
    sessions: int = Field(default=50, ge=2, le=500)
    signal: NonNegativeFloat = 1.0
    seed: Seed = 0


class ClubSimulation(Strict):
    athletes: int = Field(default=40, ge=2, le=500)
    days: int = Field(default=730, ge=60, le=4000)
    variables: int = Field(default=5, ge=3, le=73)
    hazard: str = "spike"
    signal: float = Field(default=1, ge=0, le=3)
    frailty: float = Field(default=0.3, ge=0, le=2)
    injuries_a_year: float = Field(default=2.5, gt=0, le=20)
    match_hazard: float = Field(default=6, gt=0)  # of a full match, in training sessions
    missing: float = Field(default=0.03, ge=0, lt=1)
    seed: Seed = 0


class Target(Strict):
    kind: Literal["onset", "severity", "next_match"] = "onset"
    horizon: int = Field(default=7, ge=1, le=60)
    major_from: PositiveInt = 8  # days lost
    non_contact: bool = False
    tissues: list[Column] = []

    @property
    def days(self) -> int:
        """How many days after a row an onset may fall."""
        return 1 if self.kind == "next_match" else self.horizon

    @property
    def reach(self) -> int:
        """How many days after a row its label is settled."""
        return self.days + (self.major_from if self.kind == "severity" else 0)

    @property
    def classes(self) -> list[str]:
        return ["none", "minor", "major"] if self.kind == "severity" else ["no injury", "injury"]


class ClubData(Strict):
    simulation: ClubSimulation = ClubSimulation()
    variables: list[Column] = []
    load: Column | None = None
    aggregate: dict[Column, Rule] = {}
    absences_as_zero: bool = False
    windows: list[Annotated[int, Field(ge=1, le=120)]] = Field(
        default=[1, 3, 7, 14, 28], min_length=1
    )
    features: list[FeatureSet] = Field(default=["footprint"], min_length=1)
    target: Target = Target()
    exclude_positions: list[Column] = []
    back_after: NonNegativeInt = 0
    inactive_after: PositiveInt = 14
    least_injuries: int = Field(default=20, ge=3)


class IndicatorSimulation(Strict):
    athletes: int = Field(default=1000, ge=2, le=20_000)
    cycles: int = Field(default=16, ge=1, le=200)
    seed: Seed = 0


class IndicatorData(Strict):
    simulation: IndicatorSimulation = IndicatorSimulation()
    target: Literal["next", "same"] = "next"
    athlete: Column = "athlete"
    cycle: Column = "cycle"
    date_order: Literal["dmy", "mdy"] | None = None
    grades: dict[str, Annotated[float, Field(ge=0, le=10)]] = {"low": 0, "fair": 6, "high": 8}
    cutoffs: dict[Column, tuple[float, float]] = {}  # the results that earn 6 and 10

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        starts = list(self.grades.values())
        if len(starts) < 2 or starts[0] != 0 or starts != sorted(set(starts)):
            raise ValueError("grades must name two or more lowest scores, rising from 0")
        for name, (qualified, excellent) in self.cutoffs.items():
            if name not in INDICATORS:
                raise ValueError(f"{name!r} is no indicator. {suggest(name, INDICATORS)}")
            if qualified == excellent or (name in GROUPS["recovery"] and qualified < excellent):
                raise ValueError(
                    f"the cutoffs of {name} are [qualified, excellent], and the second must be "
                    "the better result: for a recovery time, the lower"
                )
        return self


class Data(Strict):
    kind: Literal["records", "club", "indicators"] = "records"
    file: str | None = None
    simulation: Simulation = Simulation()
    columns: Columns | None = None
    club: ClubData = ClubData()
    indicators: IndicatorData = IndicatorData()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.file and (re.search(r"[/\\]", self.file) or not self.file.strip(".")):
            raise ValueError(
                "file must be a name in the workspace's data folder, where DVC sees it change, "
                f"and not a path such as {self.file!r}"
            )
        if self.kind == "records" and not self.columns:
            raise ValueError("records need a columns section")
        return self
