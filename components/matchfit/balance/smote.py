"""SMOTE from imbalanced-learn, on tables with blanks, categories and very rare classes."""

from dataclasses import dataclass

import numpy as np

from matchfit.balance.sampler import Matrix, Sampler


@dataclass(repr=False, eq=False, kw_only=True)
class SMOTESampler(Sampler):
    """Points between neighbours of a class, in standardised units.

    A category is that of the nearer parent. A class has as many neighbours as it can, up to
    `k_neighbors`, and a class of one row is repeated.
    """

    k_neighbors: int = 5
    random_state: int | None = None

    def _generate(
        self, real: Matrix, wanted: np.ndarray, validation: Matrix | None, rng: np.random.Generator
    ) -> Matrix:
        from imblearn.over_sampling import SMOTE

        sizes = self.schema_.cardinalities
        flags = [np.eye(n)[codes] for n, codes in zip(sizes, real.codes.T, strict=True)]
        X, cuts = np.hstack([real.numbers, *flags]), np.cumsum([real.numbers.shape[1], *sizes[:-1]])
        parts = []
        for label in np.flatnonzero(wanted):
            own = np.flatnonzero(real.y == label)
            if len(own) == 1:
                parts.append(real.take(own.repeat(wanted[label])))
                continue
            smote = SMOTE(
                sampling_strategy={label: len(own) + wanted[label]},
                k_neighbors=min(self.k_neighbors, len(own) - 1),
                random_state=int(rng.integers(2**31)),
            )
            numbers, *blocks = np.split(smote.fit_resample(X, real.y)[0][len(X) :], cuts, axis=1)
            parts.append(Matrix(numbers, np.column_stack([b.argmax(axis=1) for b in blocks])))
        return Matrix.stack(parts)
