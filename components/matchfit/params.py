"""Everything that changes a result: the schema of params.yaml."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from matchfit.errors import suggest


def column_key(name: str) -> str:
    """One spelling for 'Heart Rate', 'heart-rate' and 'heart_rate'."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


Column = Annotated[str, AfterValidator(column_key)]
Share = Annotated[float, Field(gt=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Device = Literal["auto", "cpu", "cuda"]
MetricName = Literal["log_loss", "brier", "roc_auc", "average_precision"]


class Strict(BaseModel):
    """A section that refuses keys it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(
                    f"unknown parameter {key!r}. {suggest(str(key), cls.model_fields)}"
                )
        return values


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


class Data(Strict):
    file: str | None = None
    simulation: Simulation = Simulation()
    columns: Columns

    @model_validator(mode="after")
    def _inside_data_folder(self) -> Self:
        if self.file and re.search(r"[/\\]", self.file):
            raise ValueError(
                "file must be the name of a file in the workspace's data folder, where DVC sees "
                f"it change, and not a path such as {self.file!r}"
            )
        return self


class History(Strict):
    """Windows over an athlete's earlier rows, counted in sessions."""

    differences: list[Annotated[int, Field(ge=1, le=100)]] = []
    sums: list[Annotated[int, Field(ge=2, le=100)]] = []
    injury_flags: int = Field(default=0, ge=0, le=100)

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if any(len(set(windows)) < len(windows) for windows in (self.differences, self.sums)):
            raise ValueError("a window is listed twice")
        return self

    @property
    def reach(self) -> int:
        """How many earlier rows fill every window."""
        return max([*self.differences, *(n - 1 for n in self.sums), self.injury_flags])


class Split(Strict):
    by: Literal["athlete", "time", "random"] = "athlete"
    folds: int = Field(default=5, ge=1, le=100)
    test_share: Share = 0.2
    validation_share: Share = 0.2
    gap: NonNegativeFloat = 0
    seed: Seed = 0


class Training(Strict):
    seeds: list[Seed] = Field(default=[0], min_length=1)
    metric: MetricName = "log_loss"
    inner_folds: int = Field(default=3, ge=2)
    threads: PositiveInt = 1

    @model_validator(mode="after")
    def _distinct_seeds(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError(f"seeds must differ, got {self.seeds}")
        return self


class CTGAN(Strict):
    max_steps: PositiveInt = 3000
    patience: PositiveInt = 3
    n_seeds: PositiveInt = 1
    n_modes: int = Field(default=3, ge=1, le=10)
    batch_size: PositiveInt = 500


class Search(Strict):
    """A list of choices, or a range: of whole numbers if the setting takes only those."""

    choices: list[bool | int | float | str] = []
    low: float | None = None
    high: float | None = None
    log: bool = False

    @model_validator(mode="after")
    def _choices_or_range(self) -> Self:
        if self.choices and self.low is None and self.high is None:
            return self
        if self.choices or self.low is None or self.high is None:
            raise ValueError("give either choices, or low and high")
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("low must be below high, and above 0 on a log scale")
        return self


class Candidate(Strict):
    model: str
    balance: Literal["none", "weights", "smote", "ctgan"]
    drop: list[Column] = []
    subsample: Share | None = None
    n_seeds: PositiveInt | None = None
    inspect: bool = False
    settings: dict[str, Any] = {}
    search: dict[str, Search] = {}
    trials: NonNegativeInt = 0
    permutations: NonNegativeInt = 0

    @model_validator(mode="after")
    def _fixed_or_searched(self) -> Self:
        if both := sorted(self.settings.keys() & self.search.keys()):
            raise ValueError(f"{both[0]!r} is under both settings and search; keep one")
        if bool(self.search) != bool(self.trials):
            raise ValueError("a sweep needs both a search space and a number of trials")
        return self


class Table(Strict):
    """A section of the report: candidates beside the first of them."""

    title: str
    candidates: list[str] = Field(min_length=2)
    ablation: bool = False  # Its candidates explain a model, and never become the final one.
    p_values: bool = True


class Evaluation(Strict):
    tables: list[Table] = []
    bootstraps: int = Field(default=2000, ge=20, le=100_000)
    permutations: int = Field(default=999, ge=1, le=100_000)
    threshold: Share = 0.2
    seed: Seed = 0


class Action(Strict):
    """Changes are fractions: a load of -0.2 is 20% less."""

    level: Literal["low", "medium", "high"]
    text: str
    load: float = Field(default=0, gt=-1, allow_inf_nan=False)
    recovery: float = Field(default=0, gt=-1, allow_inf_nan=False)
    sleep: float = Field(default=0, gt=-1, allow_inf_nan=False)
    cost: NonNegativeFloat = 0


class Advice(Strict):
    medium_from: Share | None = None
    risk_weight: NonNegativeFloat = 1
    change_weight: NonNegativeFloat = 1
    cost_weight: NonNegativeFloat = 0.01
    actions: list[Action] = []


class Study(Strict):
    preset: str
    budget: str
    protocol: Literal["sound", "paper"] = "sound"


class Params(Strict):
    study: Study
    data: Data
    history: History
    split: Split
    ctgan: CTGAN
    training: Training
    candidates: dict[str, Candidate] = Field(min_length=1)
    evaluation: Evaluation
    advice: Advice

    @property
    def uses_ctgan(self) -> bool:
        return any(candidate.balance == "ctgan" for candidate in self.candidates.values())

    @property
    def contenders(self) -> list[str]:
        """The candidates that may become the final model: all but ablations."""
        ablations = {
            name for table in self.evaluation.tables if table.ablation for name in table.candidates
        }
        return [name for name in self.candidates if name not in ablations]

    @property
    def inspected(self) -> str | None:
        return next((name for name, c in self.candidates.items() if c.inspect), None)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.split.by != "random" and not getattr(self.data.columns, self.split.by):
            raise ValueError(f"a split by {self.split.by} needs data.columns.{self.split.by}")
        for name in self.candidates:  # They become file names and words of a command.
            if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
                raise ValueError(f"the candidate name {name!r} may hold only a-z, 0-9, _ and -")
        for table in self.evaluation.tables:
            for name in table.candidates:
                if name not in self.candidates:
                    raise ValueError(f"evaluation.tables lists {name!r}, which is no candidate")
        if sum(candidate.inspect for candidate in self.candidates.values()) > 1:
            raise ValueError("only one candidate may have inspect: true")
        if not self.contenders:
            raise ValueError("every candidate is an ablation, so none could be the final model")
        return self
