"""One record from raw columns to probabilities, beside the stock network behind scikit-learn's
`ColumnTransformer`. Ours also derives the five indicators, and calibrates."""

import timeit

import numpy as np
import torch
from presets import study
from sklearn.metrics import log_loss
from sklearn.preprocessing import OrdinalEncoder
from stock import Stock, columns, report

from matchfit.features.history import history
from matchfit.fitting.training import Recipe
from matchfit.models.ganformer import PAPER
from matchfit.params import Candidate
from matchfit.splits import study_folds

SETTINGS = PAPER | {"max_epochs": 3}


def main() -> None:
    params, records = study("paper-ganformer", {})
    fold, n = study_folds(records, params.split)[0], len(records.layout.numeric)
    fit, test = records.take(fold.fit), records.take(fold.test)
    past = history(records, visible=fold.fit).iloc[fold.test]

    transformer = columns(records.layout).set_params(t=OrdinalEncoder()).fit(fit.X)
    network = Stock(**SETTINGS, random_state=0).fit(fit.X, fit.y).network()

    @torch.inference_mode()
    def stock(X: object) -> np.ndarray:
        values = torch.tensor(transformer.transform(X), dtype=torch.float32)
        return network(values[:, :n], values[:, n:].long() + 1)[:, 0].softmax(-1).numpy()

    def median(job: object) -> float:
        return float(np.median(timeit.repeat(job, number=1, repeat=500)))

    X, earlier = test.X.iloc[[0]], past.iloc[[0]]
    for name, settings in {"the paper's size": SETTINGS, "our defaults": {}}.items():
        recipe = Recipe.of(params, Candidate(model="ganformer", balance="none", settings=settings))
        model = recipe.fit(recipe.prepare(records, fold), {}, seed=0)
        losses = [log_loss(test.y, p) for p in (stock(test.X), model.predict_proba(test.X, past))]
        slow, fast = median(lambda: stock(X)), median(lambda m=model: m.predict_proba(X, earlier))
        report(name, slow, fast, "test loss {:.3f} against our {:.3f}".format(*losses))


if __name__ == "__main__":
    main()
