"""A study's results in one place, and what they amount to in plain words."""

from dataclasses import dataclass
from typing import Any

from matchfit.evaluation.metrics import as_loss
from matchfit.params import Params

LEVEL = 0.05
FEW_INJURED = 100  # Below this, estimates of a model's performance are too loose to act on.
HELD_OUT = {"athlete": "unseen athletes", "time": "later sessions", "random": "held-out rows"}
TITLES = {
    "log_loss": "Log loss",
    "brier": "Brier score",
    "brier_skill": "Brier skill",
    "roc_auc": "ROC AUC",
    "average_precision": "Average precision",
    "f1": "F1",
    "g_mean": "G-mean",
}


@dataclass(frozen=True)
class Findings:
    params: Params
    cohort: dict[str, Any]
    metrics: dict[str, dict[str, dict[str, Any]]]  # candidate, metric, then value, low and high
    comparison: dict[str, Any]
    audits: list[dict[str, Any]]  # of CTGAN's rows, per fold
    inspection: dict[str, Any] | None
    fits: dict[str, Any]

    @property
    def chosen(self) -> str:
        return self.comparison["chosen"]

    @property
    def metric(self) -> str:
        return self.comparison["metric"]

    @property
    def classes(self) -> list[str]:
        return list(self.cohort["classes"])

    @property
    def simulated(self) -> bool:
        return not self.params.data.file

    @property
    def has_skill(self) -> bool:
        """The Brier skill must show it, and the permutation test as far as its draws allow."""
        low = self.metrics[self.chosen]["brier_skill"]["low"]
        test = self.comparison["candidates"][self.chosen]["permutation"]
        if low is None or test["p"] is None:
            return False
        return low > 0 and test["p"] <= max(LEVEL, 1 / (test["draws"] + 1))

    def title(self, metric: str) -> str:
        name, _, index = metric.rpartition("_")
        if index.isdigit():
            injured = int(index) == len(self.classes) - 1
            which = "injured class" if injured else f"class {self.classes[int(index)]}"
            return f"{_title(name)}, {which}"
        averaged = ["precision", "recall", "f1"]
        if len(self.classes) > 2:
            averaged += ["roc_auc", "average_precision"]
        return _title(metric) + (", macro" if metric in averaged else "")

    def verdict(self) -> list[str]:
        """A headline, and then the sentences behind it."""
        held_out = HELD_OUT[self.params.split.by]
        if self.has_skill:
            headline = f"{self.chosen} beats the base rate on {held_out}"
        else:
            headline = f"No better than the base rate on {held_out}, as far as this data shows"
        injured = len(self.classes) - 1
        scores = self.metrics[self.chosen]
        return [
            headline + (" (simulated data)." if self.simulated else "."),
            f"Chosen on validation rows, {self.chosen} finds the injured class "
            f"({self.classes[-1]}) with ROC AUC {with_interval(scores[f'roc_auc_{injured}'])} and "
            f"average precision {with_interval(scores[f'average_precision_{injured}'])}, where "
            f"guessing gives 0.5 and {number(scores[f'prevalence_{injured}']['value'])}.",
            f"Its Brier skill is {with_interval(scores['brier_skill'])}; the base rate's is 0.",
            *(self._rivals() if self.has_skill else []),
            *self._cautions(),
        ]

    def _rivals(self) -> list[str]:
        pairs = [
            pair
            for pair in self.comparison["pairs"]
            if pair["metric"] == self.metric and pair["candidate"] == self.chosen
        ]
        groups: dict[str, list[str]] = {}
        for pair in pairs:
            if pair["p_holm"] is None or pair["p_holm"] > LEVEL:
                relation = "cannot be told apart from"
            else:
                relation = "is ahead of" if as_loss(self.metric, pair["value"]) < 0 else "is behind"
            groups.setdefault(relation, []).append(pair["reference"])
        clauses = [f"{relation} {', '.join(names)}" for relation, names in sorted(groups.items())]
        name = TITLES[self.metric].replace("Log", "log").replace("Average", "average")
        return [f"On {name} it {'; it '.join(clauses)}."] if clauses else []

    def _cautions(self) -> list[str]:
        cautions = []
        if self.params.study.protocol == "paper":
            cautions.append(
                "This study follows a paper's protocol. Use it to compare, not to deploy."
            )
        if self.params.split.by == "random":
            cautions.append(
                "The split is random, so the same athletes, and sessions later than those tested, "
                "are in the training rows: this can flatter every score."
            )
        if (injured := self.cohort["steps"][-1]["injured"]) < FEW_INJURED:
            cautions.append(f"Only {injured} rows are injured, so every figure is uncertain.")
        return cautions


def number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:z.3f}"


def with_interval(interval: dict[str, Any]) -> str:
    if interval["value"] is None or interval["low"] is None:
        return number(interval["value"])
    return f"{number(interval['value'])} ({number(interval['low'])} to {number(interval['high'])})"


def _title(name: str) -> str:
    return TITLES.get(name, name.replace("_", " ").capitalize())
