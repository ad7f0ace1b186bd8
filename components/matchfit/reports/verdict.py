"""What a study's results amount to, in plain words."""

from typing import Any

from matchfit.evaluation.metrics import as_loss
from matchfit.features.club_features import LOAD_SETS
from matchfit.reports.findings import LEVEL, TITLES, Findings, number, with_interval

FEW_INJURED = 100  # Below this, estimates of a model's performance are too loose to act on.
MOST_NAMED = 10
HELD_OUT = {"athlete": "unseen athletes", "time": "a later period", "random": "held-out rows"}


def verdict(f: Findings) -> list[str]:
    """A headline, and then the sentences behind it."""
    held_out = HELD_OUT[f.params.split.by]
    if f.has_skill:
        headline = f"{f.chosen} beats the base rate on {held_out}"
    else:
        headline = f"No model beats the base rate on {held_out}, as far as this data shows"
    injured = len(f.classes) - 1
    scores = f.metrics[f.chosen]
    auc, skill = scores[f"roc_auc_{injured}"], scores["brier_skill"]
    sentences = [
        headline + (" (simulated data)." if f.simulated else "."),
        f"Chosen on validation rows, {f.chosen} finds the injured class ({f.classes[-1]}) with "
        f"ROC AUC {with_interval(auc)} and average precision "
        f"{with_interval(scores[f'average_precision_{injured}'])}, where guessing gives 0.5 and "
        f"{number(scores[f'prevalence_{injured}']['value'])}.",
        f"Its Brier skill is {with_interval(skill)}; the base rate's is 0.",
    ]
    if not f.has_skill and _ranks(f, f.chosen):
        sentences.append(
            "It ranks rows better than chance, but its risks are not shown to be more accurate."
        )
    if truth := f.comparison["truth"]:
        sentences.append(
            f"On the same rows the simulator's true hazard has {with_interval(truth['roc_auc'])} "
            "for ROC AUC."
        )
    return [*sentences, *(_rivals(f) if f.has_skill else []), *_load_alone(f), *_cautions(f)]


def _ranks(f: Findings, name: str) -> bool:
    low = f.metrics[name][f"roc_auc_{len(f.classes) - 1}"]["low"]
    return low is not None and low > 0.5 and f.passes_permutation(name)


def _rivals(f: Findings) -> list[str]:
    groups: dict[str, list[str]] = {}
    for pair in f.comparison["pairs"]:
        if pair["metric"] == f.metric and pair["candidate"] == f.chosen:
            groups.setdefault(_relation(f.metric, pair), []).append(pair["reference"])
    clauses = [
        f"{relation} {', '.join(names) if len(names) <= MOST_NAMED else f'{len(names)} others'}"
        for relation, names in sorted(groups.items())
    ]
    name = TITLES[f.metric].replace("Log", "log").replace("Average", "average")
    return [f"On {name} it {'; it '.join(clauses)}."] if clauses else []


def _relation(metric: str, pair: dict[str, Any]) -> str:
    """Where there are folds, the t-test on them must agree with the bootstrap."""
    if pair["p_holm"] is None or max(pair["p_holm"], pair["t_p_holm"] or 0) > LEVEL:
        return "cannot be told apart from"
    return "is ahead of" if as_loss(metric, pair["value"]) < 0 else "is behind"


def _load_alone(f: Findings) -> list[str]:
    names = [
        name
        for name, candidate in f.params.candidates.items()
        if candidate.features
        and set(candidate.features) <= LOAD_SETS
        and candidate.model != "base_rate"
    ]
    if not names or f.params.study.protocol == "paper":
        return []
    auc = f"roc_auc_{len(f.classes) - 1}"
    shown = ", ".join(f"{name} {with_interval(f.metrics[name][auc])}" for name in names)
    skill = (
        "ranks better than chance" if any(_ranks(f, n) for n in names) else "shows no skill here"
    )
    return [f"Load alone {skill}: ROC AUC of {shown}."]


def _cautions(f: Findings) -> list[str]:
    cautions = []
    if f.params.study.protocol == "paper":
        cautions.append("This study follows a paper's protocol. Use it to compare, not to deploy.")
    if f.params.split.by == "random":
        cautions.append(
            "The split is random, so the same athletes, and sessions later than those tested, "
            "are in the training rows: this can flatter every score."
        )
    if f.params.training.paper_order:
        cautions.append(
            "Three of its steps flatter: outliers are removed from the test rows too; SMOTE comes "
            "before the folds, so validation rows have near copies in training; and Table 7 picks "
            "on test rows. Its risks are uncalibrated, as if half of all rows were injured."
        )
    injured, club = f.cohort["steps"][-1]["injured"], f.params.data.kind == "club"
    if injured < FEW_INJURED:
        what = "injuries" if club else "injured rows"
        cautions.append(f"There are only {injured} {what}, so every figure is uncertain.")
    size = f.comparison["candidates"][f.chosen].get("sample_size")
    if size and size["needed"] > injured:
        cautions.append(
            f"By Riley's criteria its {size['parameters']} inputs call for {size['needed']:,} "
            f"injuries, and there are {injured}."
        )
    return cautions
