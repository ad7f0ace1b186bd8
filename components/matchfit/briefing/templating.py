"""The templates of a briefing, and how they write figures and dates. The app adds its own."""

from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from matchfit.briefing import sparklines
from matchfit.briefing.evidence_chart import evidence_chart
from matchfit.evaluation.evidence import in_figures
from matchfit.studies.club import measures

FOLDER = Path(__file__).with_name("templates")
BLANK = "\N{EN DASH}"
HEAT_LIMIT = 3  # SDs


def environment(*folders: Path) -> Environment:
    """It escapes users' text. A template of `folders` may include those of the briefing."""
    templates = Environment(
        loader=FileSystemLoader([*folders, FOLDER]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters: list[Callable[..., object]] = [amount, number, percent, load_change, measures.label]
    filters += [day, short_day, day_seen_from, heat, injuries]
    filters += [sparklines.bars, sparklines.line, evidence_chart, in_figures]
    templates.filters.update({f.__name__: f for f in filters})
    return templates


def amount(value: float | None, variable: str, units: Mapping[str, str] | None = None) -> str:
    return BLANK if value is None else measures.amount(variable, value, units)


def number(value: float | None, variable: str, units: Mapping[str, str] | None = None) -> str:
    """An amount without its unit."""
    return amount(value, variable, units).partition(" ")[0]


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 or share == 0 else f"{share:.1%}"


def load_change(share: float) -> str:
    return "rest" if share == -1 else f"{abs(share):.0%} {'less' if share < 0 else 'more'} load"


def injuries(count: int) -> str:
    return "1 injury" if count == 1 else f"{count:,} injuries"


def short_day(when: date) -> str:
    return f"{when:%a} {when.day} {when:%b}"


def day(when: date) -> str:
    return f"{short_day(when)} {when.year}"


def day_seen_from(when: date, today: date) -> str:
    """With its year, unless that is this one."""
    return short_day(when) if when.year == today.year else day(when)


def heat(z: float) -> str:
    """Blue below the usual and orange above, which colour-blind readers tell apart."""
    colour = "213,94,0" if z > 0 else "0,114,178"
    return f"rgba({colour},{min(abs(z) / HEAT_LIMIT, 1):.2f})"
