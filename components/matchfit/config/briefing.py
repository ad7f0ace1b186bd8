"""The `briefing` section of params.yaml."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from matchfit.config.section import Column, Section


class BriefingParams(Section):
    club: str | None = Field(default=None, coerce_numbers_to_str=True)  # one of a league's
    most_discussed: PositiveInt = 5
    alert_budget: NonNegativeInt = 3
    variables: list[Column] = Field(default=[], max_length=8)
    speed_unit: Literal["m/s", "km/h", "mph"] | None = None  # by default, that of the exports
