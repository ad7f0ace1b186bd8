"""LightGBM's fits share their bins only where that changes nothing."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from matchfit.models import LightGBMClassifier
from matchfit.models.encoding import Encoder


def test_a_fit_does_not_depend_on_the_earlier_fits_on_its_rows():
    X, y = make_classification(400, 6, weights=[0.8], random_state=0)
    encoder = Encoder().fit(pd.DataFrame(X))
    rows = encoder.transform(pd.DataFrame(X[:300]), y[:300])
    validation = encoder.transform(pd.DataFrame(X[300:]), y[300:])

    def risks(rows, validation, balanced, leaf_size):
        model = LightGBMClassifier(min_child_samples=leaf_size, random_state=0)
        model.fit_encoded([model], encoder, rows, validation, None, balanced)
        return model.predict_encoded(validation)

    shuffled = replace(rows, y=np.random.default_rng(0).permutation(rows.y))
    for own, *settings in [
        (rows, True, 160),
        (rows, True, 5),
        (rows, False, 5),
        (shuffled, False, 5),
    ]:
        alone = risks(replace(own, cache={}), replace(validation, cache={}), *settings)
        np.testing.assert_array_equal(risks(own, validation, *settings), alone)
