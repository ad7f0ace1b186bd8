"""Everything that changes a result: the schema of params.yaml."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from matchfit.data.params import Data
from matchfit.strict import Column, Seed, Share, Strict

Device = Literal["auto", "cpu", "cuda"]
MetricName = Literal["log_loss", "brier", "roc_auc", "average_precision"]
# What the variants of a group may set. All else prepares the rows, which they share.
OWN_TO_VARIANT = ("model", "settings", "search", "trials", "permutations", "bias_variance")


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
    halves: int = Field(default=0, ge=0, le=50)  # repeats of two stratified folds
    seed: Seed = 0


class Training(Strict):
    seeds: list[Seed] = Field(default=[0], min_length=1)
    metric: MetricName = "log_loss"
    inner_folds: int = Field(default=3, ge=2)
    threads: PositiveInt = 1
    paper_order: bool = False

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
    max_columns: PositiveInt = 300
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
    group: str = ""  # the entry of params.yaml that it comes from, and so its stage
    features: list[Column] = []
    drop: list[Column] = []
    outliers: Annotated[float, Field(gt=0, lt=0.5)] | None = None
    pca: Share | None = None
    subsample: Share | None = None
    n_seeds: PositiveInt | None = None
    inspect: bool = False
    settings: dict[str, Any] = {}
    search: dict[str, Search] = {}
    trials: NonNegativeInt = 0
    permutations: NonNegativeInt = 0
    bias_variance: NonNegativeInt = 0

    @property
    def recipe(self) -> dict[str, Any]:
        """What decides its fitted model, without the tests that are made of it."""
        return self.model_dump(
            exclude={"group", "permutations", "bias_variance", "inspect", "n_seeds"}
        )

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
    prefer: str | None = None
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
    high_from: Share | None = None
    risk_weight: NonNegativeFloat = 1
    change_weight: NonNegativeFloat = 1
    cost_weight: NonNegativeFloat = 0.01
    actions: list[Action] = []


class BriefingParams(Strict):
    most_discussed: PositiveInt = 5
    alert_budget: NonNegativeInt = 3
    variables: list[Column] = Field(default=[], max_length=8)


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
    briefing: BriefingParams = BriefingParams()

    @property
    def n_folds(self) -> int:
        return 2 * self.split.halves or self.split.folds

    @property
    def uses_ctgan(self) -> bool:
        return any(candidate.balance == "ctgan" for candidate in self.candidates.values())

    @property
    def contenders(self) -> list[str]:
        """The candidates that may become the final model: all but ablations and controls."""
        ablations = {
            name for table in self.evaluation.tables if table.ablation for name in table.candidates
        }
        return [
            name
            for name, candidate in self.candidates.items()
            if name not in ablations and "noise" not in candidate.features
        ]

    @property
    def groups(self) -> dict[str, dict[str, Candidate]]:
        groups: dict[str, dict[str, Candidate]] = {}
        for name, candidate in self.candidates.items():
            groups.setdefault(candidate.group, {})[name] = candidate
        return groups

    def first_of(self, model: str) -> str | None:
        return next((name for name, c in self.candidates.items() if c.model == model), None)

    @property
    def inspected(self) -> str | None:
        return next((name for name, c in self.candidates.items() if c.inspect), None)

    @field_validator("candidates", mode="before")
    @classmethod
    def _expand_groups(cls, entries: Any) -> Any:
        """An entry with `variants` stands for one candidate per variant, named ENTRY_VARIANT."""
        if not isinstance(entries, dict) or not all(isinstance(e, dict) for e in entries.values()):
            return entries
        candidates = {}
        for group, entry in entries.items():
            shared = {key: value for key, value in entry.items() if key != "variants"}
            variants = entry.get("variants") or {None: {}}
            if not isinstance(variants, dict):
                raise ValueError(f"{group}.variants must map names to settings")
            for variant, own in variants.items():
                name = f"{group}_{variant}" if variant else group
                if not isinstance(own, dict) or set(own) - set(OWN_TO_VARIANT):
                    raise ValueError(f"the variant {name} may set {', '.join(OWN_TO_VARIANT)}")
                if name in candidates:
                    raise ValueError(f"two candidates are named {name!r}")
                candidates[name] = shared | own | {"group": group}
        return candidates

    @model_validator(mode="after")
    def _sound_unless_paper(self) -> Self:
        if (self.training.paper_order or self.split.halves) and (
            self.study.protocol != "paper" or self.split.folds > 1
        ):
            raise ValueError(
                "training.paper_order and split.halves let validation rows into training, so "
                "they need study.protocol: paper, and split.folds: 1"
            )
        if self.training.paper_order and self.uses_ctgan:
            raise ValueError("training.paper_order balances with smote, and not with ctgan")
        forecasts = self.data.kind == "indicators" and self.data.indicators.target == "next"
        if (self.data.kind == "club" or forecasts) and self.split.by == "random":
            raise ValueError(
                "each row's label is in later rows, so split.by must be time or athlete"
            )
        if self.training.paper_order and self.data.kind == "indicators":
            raise ValueError(
                "training.paper_order is the footprint paper's, and takes no indicators"
            )
        return self

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        by = self.split.by
        if self.data.kind == "records" and by != "random" and not getattr(self.data.columns, by):
            raise ValueError(f"a split by {by} needs data.columns.{by}")
        for name in self.candidates:  # They become file names and words of a command.
            if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
                raise ValueError(f"the candidate name {name!r} may hold only a-z, 0-9, _ and -")
        for table in self.evaluation.tables:
            for name in table.candidates:
                if name not in self.candidates:
                    raise ValueError(f"evaluation.tables lists {name!r}, which is no candidate")
        if self.evaluation.prefer not in (None, *self.contenders):
            raise ValueError(
                f"evaluation.prefer is {self.evaluation.prefer!r}, which is no candidate"
            )
        if self.inspected and self.data.kind != "records":
            raise ValueError("inspect: true examines a model of records, and this study has none")
        if sum(candidate.inspect for candidate in self.candidates.values()) > 1:
            raise ValueError("only one candidate may have inspect: true")
        if not self.contenders:
            raise ValueError("every candidate is an ablation, so none could be the final model")
        return self
