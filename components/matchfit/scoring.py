"""New rows in, one answer per row out."""

import numpy as np
import pandas as pd

from matchfit.data.ingest import new_records
from matchfit.data.sheet import Sheet
from matchfit.features.history import history
from matchfit.risk_model import RiskModel


def score(model: RiskModel, sheet: Sheet) -> pd.DataFrame:
    """Each row's class and probabilities, and what a reader should know before trusting them.

    Labelled rows of the sheet are the history of the same athlete's later rows.
    """
    layout = model.layout
    records = new_records(sheet, layout)
    past = history(records, visible=np.flatnonzero(~records.repeats()))
    p = model.predict_proba(records.X, past)

    ids = [column for column in layout.columns.ids if column in sheet.cells]
    uses_history = "biomechanical_strain_index" in model.preprocessor.features
    unusual = model.preprocessor.unusual(records.X)
    answers = {
        "row": records.X.index,
        **{column: sheet.cells[column].to_numpy() for column in ids},
        "class": np.array(layout.classes)[p.argmax(axis=1)],
        **{f"p_{i}": column for i, column in enumerate(p.T)},
        "history": np.where(past["earlier_rows"] > 0, "used", "missing")
        if uses_history
        else "not needed",
        "blank": _listed(records.X.isna()),
        "unusual": _listed(unusual),
    }
    return pd.DataFrame(answers).reset_index(drop=True)


def _listed(flags: pd.DataFrame) -> list[str]:
    names = flags.columns.to_numpy()
    return [" ".join(names[row]) for row in flags.to_numpy(bool)]
