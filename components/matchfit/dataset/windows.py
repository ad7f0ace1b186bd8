"""Windows over many athletes' series at once (Eq. 9-10 and 17-18 of the footprint paper).

`x` is (n_steps, n_variables): the series laid end to end, each in time order. `age` is each step's
place in its own series, from 0. No window crosses into another series or looks ahead.
"""

from collections.abc import Collection, Iterator

import numpy as np


def lagged(x: np.ndarray, age: np.ndarray, lag: int) -> np.ndarray:
    """x(j - lag), the term that the temporary footprint takes from x(j). NaN before the start."""
    return np.where((age >= lag)[:, None], x[np.maximum(np.arange(len(x)) - lag, 0)], np.nan)


def cumulative(
    x: np.ndarray, age: np.ndarray, windows: Collection[int], coverage: float = 0.5
) -> Iterator[tuple[int, np.ndarray]]:
    """x(j) + ... + x(j - window + 1) for each window, shortest first. Unknown steps count as the
    mean of the known ones, and a window with less than `coverage` of its steps known is NaN.

    Each window is summed by itself. A running total would carry the rounding, and any wild value,
    of one athlete's series into the next.
    """
    known = ~np.isnan(x)
    filled = np.where(known, x, 0)
    total = filled.copy()
    count = known.astype("uint8")
    for window in range(1, max(windows, default=0) + 1):
        if lag := window - 1:
            at_end = np.flatnonzero(age[lag:] == 0)  # From here on, they would cross over.
            filled[at_end] = 0
            known[at_end] = False
            total[lag:] += filled[:-lag]
            count[lag:] += known[:-lag]
        if window in windows:
            steps = np.arange(window + 1)
            scale = np.where(steps >= coverage * window, window / np.maximum(steps, 1), np.nan)
            yield window, total * scale[count]


def fading_sum(x: np.ndarray, decay: float) -> np.ndarray:
    """x(j) + decay x(j - 1) + decay² x(j - 2) + ..., for series that lie side by side.

    SciPy's `lfilter` does this too, and takes half a second to import.
    """
    total = x.astype("float64")
    for step in range(1, len(total)):
        total[step] += decay * total[step - 1]
    return total
