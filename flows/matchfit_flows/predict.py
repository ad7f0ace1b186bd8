"""`matchfit predict`: a file of rows in, a CSV of answers out."""

from pathlib import Path

import pandas as pd

from matchfit.data.sheet import read_sheet
from matchfit.errors import InputError
from matchfit.scoring import score
from matchfit.storage import load_model
from matchfit_flows.workspace import Workspace

# A spreadsheet would run a cell that starts like this. A plain negative number is harmless.
FORMULA = r"[=+@\t\r]|-(?!\d+(\.\d+)?$)"


def predict_file(workspace: Workspace, file: Path, out: Path) -> pd.DataFrame:
    if not workspace.model.exists():
        raise InputError(f"{workspace.root} has no model yet. Run `matchfit run` first.")
    if out.resolve() == file.resolve() or out.resolve().is_relative_to(workspace.data):
        raise InputError(f"writing {out} could overwrite data. Choose another --out.")
    model = load_model(workspace.model)
    answers = score(model, read_sheet(file, model.layout.predictors), workspace.params.advice)
    safe = answers.copy()
    for column in safe.select_dtypes(exclude="number"):
        text = safe[column].astype(object)
        safe[column] = text.mask(text.str.match(FORMULA), "'" + text)
    out.parent.mkdir(parents=True, exist_ok=True)
    safe.to_csv(out, index=False)
    return answers
