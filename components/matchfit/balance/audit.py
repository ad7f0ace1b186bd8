"""How like the real rows the synthetic ones are.

Every training stage loads this module, and few use it, so its slow libraries are imported late.
"""

import numpy as np

from matchfit.balance.table import EncodedTable

COPY_RADIUS = 0.02  # root mean square over columns, in standard deviations
SPACING_SAMPLE = 500  # the rows on which the usual distance to a neighbour is measured


def similarity(real: EncodedTable, synthetic: EncodedTable) -> float:
    """The mean over columns of 1 - KS, or of 1 - total variation for a discrete column."""
    from scipy.stats import ks_2samp

    continuous = ks_2samp(real.numbers, synthetic.numbers, method="asymp").statistic
    discrete = map(_total_variation, real.categories.T, synthetic.categories.T)
    return float(1 - np.mean([*continuous, *discrete]))


def _total_variation(a: np.ndarray, b: np.ndarray) -> float:
    n_levels = max(a.max(), b.max()) + 1
    shares_a = np.bincount(a, minlength=n_levels) / len(a)
    shares_b = np.bincount(b, minlength=n_levels) / len(b)
    return np.abs(shares_a - shares_b).sum() / 2


def correlation_error(real: EncodedTable, synthetic: EncodedTable) -> float:
    """The mean absolute difference of Pearson correlations, over pairs of continuous columns."""
    n_columns = real.numbers.shape[1]
    if n_columns < 2 or len(real) < 2:
        return 0.0
    errors = np.abs(_correlations(real) - _correlations(synthetic))
    return float(errors[np.triu_indices(n_columns, 1)].mean())


def _correlations(rows: EncodedTable) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):  # A constant column correlates 0.
        return np.nan_to_num(np.corrcoef(rows.numbers.T))


def fidelity(real: EncodedTable, synthetic: EncodedTable, label: int) -> dict[str, float]:
    """`similarity` and `correlation_error` within one class."""
    real = real.take(real.y == label)
    synthetic = synthetic.take(synthetic.y == label)
    if not len(synthetic):
        return {"similarity": 0.0, "correlation_error": 1.0}
    return {
        "similarity": similarity(real, synthetic),
        "correlation_error": correlation_error(real, synthetic),
    }


def copies(real: EncodedTable, synthetic: EncodedTable) -> np.ndarray:
    """Which synthetic rows lie on a real one.

    Where real rows crowd, as with few columns, the radius shrinks to half their usual spacing.
    Where they repeat each other, a repeat gives nobody away and none is a copy.
    """
    from sklearn.metrics import pairwise_distances_argmin_min
    from sklearn.neighbors import NearestNeighbors

    real_points = np.hstack([real.numbers, real.categories])
    synthetic_points = np.hstack([synthetic.numbers, synthetic.categories])
    sample = real_points[:: max(len(real) // SPACING_SAMPLE, 1)]
    distances, _ = NearestNeighbors(n_neighbors=2).fit(real_points).kneighbors(sample)
    spacing = np.median(distances[:, 1])  # The nearest row is the row itself.
    radius = min(COPY_RADIUS * real_points.shape[1] ** 0.5, round(spacing / 2, 6))
    _, to_nearest_real = pairwise_distances_argmin_min(synthetic_points, real_points)
    return to_nearest_real < radius


def utility(train: EncodedTable, test: EncodedTable, cardinalities: list[int]) -> float:
    """Macro F1 on `test` of a class-weighted logistic regression fitted to `train`."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import f1_score

    def dense(rows: EncodedTable) -> np.ndarray:
        columns = zip(rows.categories.T, cardinalities[:-1], strict=True)
        one_hot = [codes[:, None] == np.arange(n) for codes, n in columns]
        return np.hstack([rows.numbers, *one_hot]).astype("float32")

    model = LogisticRegression(C=0.1, class_weight="balanced", max_iter=500, tol=1e-3)
    predicted = model.fit(dense(train), train.y).predict(dense(test))
    return float(f1_score(test.y, predicted, average="macro"))
