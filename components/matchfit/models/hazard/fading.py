"""How much of today's hazard is left over a horizon.

A surge of load passes, and so does the risk just after a return. To hold today's hazard for a week
would make the highest risks too high, and the lowest too low.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

LEAST_SLOPE = 0.1  # so that no ranking is lost


@dataclass(frozen=True)
class Fading:
    """A line from today's log odds of an onset to those of the horizon's mean day."""

    intercept: float = 0.0
    slope: float = 1.0
    sd: float = 0.0  # about the line, since the loads to come are unknown

    @classmethod
    def fit(
        cls, log_odds: np.ndarray, athletes: np.ndarray, days: np.ndarray, horizon: int
    ) -> Self:
        """To the model's own hazards on each athlete's next days, so that it needs no injuries.

        Args:
            log_odds: Each row's, of an onset on the next day.
            athletes: A number for each row's athlete.
            days: Each row's day, as a whole number.
            horizon: The days that a risk covers. One that is not among the rows is left out.
        """
        days = days - days.min()
        keys = np.unique(athletes, return_inverse=True)[1] * (days.max() + horizon) + days
        keys, rows = np.unique(keys, return_index=True)
        today = log_odds[rows]
        hazards = expit(today)
        totals = np.r_[0, hazards.cumsum()]
        starts = np.arange(len(keys))
        ends = np.searchsorted(keys, keys + horizon)
        change = logit((totals[ends] - totals[starts]) / (ends - starts)) - today

        # Rows count by their hazard, as they would in a fit to the injuries themselves.
        covariance = np.cov(today, change, aweights=hazards, ddof=0)
        slope = max(1 + covariance[0, 1] / (covariance[0, 0] + 1e-9), LEAST_SLOPE)
        rest = today + change - slope * today
        intercept = np.average(rest, weights=hazards)
        sd = np.average((rest - intercept) ** 2, weights=hazards) ** 0.5
        return cls(float(intercept), float(slope), float(sd))

    def __call__(self, log_odds: np.ndarray) -> np.ndarray:
        return self.intercept + self.slope * log_odds

    def widened(self, sd: np.ndarray) -> np.ndarray:
        """The SD of today's log odds that would also hold the scatter about the line."""
        return np.hypot(sd, self.sd / self.slope)
