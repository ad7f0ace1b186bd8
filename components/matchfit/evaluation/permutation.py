"""Label permutation tests that keep the dependence among an athlete's rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd


def shuffle_labels(keys: pd.DataFrame, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Endless draws of the labels with their tie to the predictors cut.

    Athletes with equally many rows swap whole series of labels, and each series is rotated in
    time. Runs of injuries and injury-prone athletes survive, as the test's level needs. Without
    athletes all rows are one series in time; without times either, rows are shuffled freely.
    """
    y = keys["y"].to_numpy()
    ids = [name for name in ("athlete", "time") if name in keys]
    if not ids:
        while True:
            yield rng.permutation(y)
    keys = keys.reset_index(drop=True).sort_values(ids, kind="stable")
    series = keys.groupby("athlete" if "athlete" in keys else np.zeros(len(keys)))
    lengths = series["y"].transform("size")
    blocks = [rows.to_numpy().reshape(-1, n) for n, rows in keys.index.to_series().groupby(lengths)]
    while True:
        shuffled = np.empty_like(y)
        for block in blocks:  # (n_athletes, n_rows_each)
            n, length = block.shape
            rotation = (np.arange(length) + rng.integers(length, size=(n, 1))) % length
            shuffled[block] = y[block[rng.permutation(n)[:, None], rotation]]
        yield shuffled


def permutation_p(loss: float, null_losses: np.ndarray) -> float:
    """(1 + nulls at least as good) / (1 + nulls). Ties, even to rounding, count against us."""
    null_losses = null_losses[np.isfinite(null_losses)]
    if np.isnan(loss) or not len(null_losses):
        return np.nan
    return float((1 + (null_losses <= loss + 1e-12).sum()) / (1 + len(null_losses)))
