"""Scores to probabilities that hold on real, held-out rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

FLOOR = 1e-12
SLOPES_APART = 0.25  # the prior SD of a slope about their mean; that of all else is 1


@dataclass(frozen=True)
class Calibration:
    """softmax(slopes * log p + offsets). The offsets mend a shifted prior, as no slope can. Each
    class has its own slope, since a model may be too sure of one class and unsure of another."""

    slopes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(cls, p: np.ndarray, y: np.ndarray) -> Self:
        """Maximum likelihood, under a normal prior around no change, and around equal slopes.

        The prior matters only where there are few rows, or none of some class.
        """
        scores, truth = _scores(p), np.eye(p.shape[1])[y]
        n = p.shape[1]
        unchanged = np.r_[np.ones(n), np.zeros(n)]
        precision = block_diag((np.eye(n) - 1 / n) / SLOPES_APART**2 + 1 / n**2, np.eye(n))

        def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
            log_p = log_softmax(theta[:n] * scores + theta[n:], axis=1)
            error, change = np.exp(log_p) - truth, theta - unchanged
            gradient = np.r_[(error * scores).sum(axis=0), error.sum(axis=0)] + precision @ change
            return change @ precision @ change / 2 - (truth * log_p).sum(), gradient

        bounds = [(0.01, None)] * n + [(None, None)] * n  # Never turn a ranking around.
        theta = minimize(loss, unchanged, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(theta[:n], theta[n:])

    def __call__(self, p: np.ndarray) -> np.ndarray:
        return softmax(self.slopes * _scores(p) + self.offsets, axis=1)


def _scores(p: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(p, FLOOR))
