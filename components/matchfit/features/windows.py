"""Windows over many athletes' series at once (Eq. 9-10 and 17-18 of the footprint paper).

`x` is (n_steps, n_variables): the series laid end to end, each in time order. `age` is each step's
place in its own series, from 0. No window crosses into another series or looks ahead.
"""

import numpy as np


def lagged(x: np.ndarray, age: np.ndarray, lag: int) -> np.ndarray:
    """x(j - lag), the term that the temporary footprint takes from x(j). NaN before the start."""
    return np.where((age >= lag)[:, None], x[np.maximum(np.arange(len(x)) - lag, 0)], np.nan)


def cumulative(x: np.ndarray, age: np.ndarray, window: int) -> np.ndarray:
    """x(j) + ... + x(j - window + 1). Unknown steps count as the mean of the known ones, and a
    window that is less than half known is NaN.

    Each window is summed by itself. A running total would carry the rounding, and any wild value,
    of one athlete's series into the next.
    """
    known = ~np.isnan(x)
    filled = np.where(known, x, 0)
    total, count = filled.copy(), known.astype("float64")
    for lag in range(1, min(window, len(x))):
        inside = (age[lag:] >= lag)[:, None]
        total[lag:] += filled[:-lag] * inside
        count[lag:] += known[:-lag] & inside
    return np.where(2 * count >= window, total * window / np.maximum(count, 1), np.nan)
