"""Scores to probabilities that hold on real, held-out rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

FLOOR = 1e-12


@dataclass(frozen=True)
class Calibration:
    """softmax(slope * log p + offsets). The offsets mend a shifted prior; a slope alone cannot."""

    slope: float
    offsets: np.ndarray

    @classmethod
    def fit(cls, p: np.ndarray, y: np.ndarray) -> Self:
        """Maximum likelihood, under a unit normal prior around no change.

        The prior matters only where there are few rows, or none of some class.
        """
        scores, truth = _scores(p), np.eye(p.shape[1])[y]
        unchanged = np.r_[1.0, np.zeros(p.shape[1])]

        def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
            log_p = log_softmax(theta[0] * scores + theta[1:], axis=1)
            error, change = np.exp(log_p) - truth, theta - unchanged
            gradient = np.r_[(error * scores).sum(), error.sum(axis=0)] + change
            return change @ change / 2 - (truth * log_p).sum(), gradient

        bounds = [(0.01, None)] + [(None, None)] * p.shape[1]  # Never turn a ranking around.
        theta = minimize(loss, unchanged, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(float(theta[0]), theta[1:])

    def __call__(self, p: np.ndarray) -> np.ndarray:
        return softmax(self.slope * _scores(p) + self.offsets, axis=1)


def _scores(p: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(p, FLOOR))
