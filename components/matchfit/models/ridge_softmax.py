"""Ridge-penalised softmax regression on many columns.

An athlete's windows of one load are nearly collinear, and L-BFGS then takes hundreds of steps.
Here it runs on whitened weights, and takes about a tenth of those to the same optimum.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy  # It loads `optimize` on first use, so that scoring does not wait for it.
from scipy.linalg import cholesky, solve_triangular

MOST_WHITENED = 1500  # columns; whitening more would cost more than it saves
MAX_STEPS = 1000
TOLERANCE = 1e-4  # of the gradient, in about standard errors of the weights


def fit_ridge_softmax(
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    C: float,
    offsets: np.ndarray | float = 0.0,
    tolerance: float = TOLERANCE,
) -> tuple[np.ndarray, np.ndarray]:
    """Slopes (n_columns, n_classes) and unpenalised biases, of logits that add to `offsets`."""
    truth = np.eye(y.max() + 1)[y]
    shares = weights @ truth / weights.sum()
    curvature = weights.mean() * (1 - shares @ shares) / (len(shares) - 1)
    centre = X.mean(axis=0, dtype="float64")
    centred = X - centre.astype(X.dtype)
    to_slopes, to_whitened = _whitening(centred, curvature, C)
    bias_unit = (curvature * len(X)) ** -0.5
    start = np.log(shares) if np.isscalar(offsets) else np.zeros(len(shares))

    def unpacked(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        whitened = flat.reshape(-1, len(shares))
        return to_slopes(whitened[1:]), start + bias_unit * whitened[0]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, biases = unpacked(flat)
        loss, p = log_loss(centred @ slopes.astype(X.dtype) + biases + offsets, truth, weights)
        error = (p - truth) * weights[:, None]
        of_slopes = centred.T @ error.astype(X.dtype) + slopes / C
        gradient = np.vstack([bias_unit * error.sum(axis=0), to_whitened(of_slopes)])
        return loss + (slopes**2).sum() / (2 * C), gradient.ravel()

    options = {"gtol": tolerance, "ftol": 1e-12, "maxiter": MAX_STEPS}
    zeros = np.zeros((X.shape[1] + 1) * len(shares))
    optimum = scipy.optimize.minimize(
        objective, zeros, jac=True, method="L-BFGS-B", options=options
    )
    slopes, biases = unpacked(optimum.x)
    return slopes, biases - centre @ slopes


def log_loss(
    logits: np.ndarray, truth: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The weighted negative log-likelihood, and the probabilities."""
    logits = np.ascontiguousarray(logits.T)  # Reducing over a short last axis is slow.
    logits -= logits.max(axis=0)
    p = np.exp(logits.clip(min=-60))
    total = p.sum(axis=0)
    return float(weights @ (np.log(total) - (logits * truth.T).sum(axis=0))), (p / total).T


def _whitening(centred: np.ndarray, curvature: float, C: float) -> tuple[Callable, Callable]:
    """From whitened weights to slopes, and from the slopes' gradient to the whitened one."""
    n_rows, n_columns = centred.shape
    if n_columns > MOST_WHITENED:
        scale = partial(np.multiply, (curvature * n_rows + 1 / C) ** -0.5)
        return scale, scale
    hessian = curvature * (centred.T @ centred).astype("float64")
    rounding = np.finfo(centred.dtype).eps * np.trace(hessian)  # keeps it positive definite
    root = cholesky(hessian + (1 / C + rounding) * np.eye(n_columns), check_finite=False)
    solve = partial(solve_triangular, root, check_finite=False)
    return solve, partial(solve, trans="T")
