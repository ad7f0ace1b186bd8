"""The one template environment. Users' text is escaped in every page."""

from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def fill(template: str, filters: dict[str, Callable[..., Any]], **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("matchfit.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(filters)
    return environment.get_template(template).render(**values)
