"""Which of a row's values raise its risk, in the user's own units."""

import numpy as np
import pandas as pd

from matchfit.risk_model import RiskModel

MOST_DRIVERS = 3
LEAST_RISE = 0.01  # of the injured class's probability


def drivers(model: RiskModel, X: pd.DataFrame, past: pd.DataFrame, risk: np.ndarray) -> list[str]:
    """The predictors whose usual value, all else kept, would lower the risk most."""
    layout, preprocessor = model.layout, model.preprocessor
    usual = dict(zip(layout.numeric, preprocessor.medians_, strict=True)) | preprocessor.modes_
    at_risk = np.flatnonzero(risk >= LEAST_RISE)  # The others cannot fall that far.
    texts = [""] * len(X)
    if not len(at_risk):
        return texts
    X, past = X.iloc[at_risk], past.iloc[at_risk]
    risks = [model.predict_proba(X.assign(**{c: v}), past)[:, -1] for c, v in usual.items()]
    rises = (risk[at_risk, None] - np.column_stack(risks)) * X[list(usual)].notna().to_numpy()
    names = [(layout.headers[column], _shown(value)) for column, value in usual.items()]
    for row, values, rise in zip(at_risk, X[list(usual)].to_numpy(), rises, strict=True):
        texts[row] = "; ".join(
            f"{names[i][0]} {_shown(values[i])} (usually {names[i][1]})"
            for i in np.argsort(-rise, kind="stable")[:MOST_DRIVERS]
            if rise[i] >= LEAST_RISE
        )
    return texts


def _shown(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
