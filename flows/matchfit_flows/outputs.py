"""`matchfit predict`, and where a command may write the user's file."""

from pathlib import Path

import pandas as pd

from matchfit.data.tables import KINDS
from matchfit.errors import InputError
from matchfit_flows.files import write_csv
from matchfit_flows.workspace import Workspace


def predict_file(workspace: Workspace, file: Path, out: Path) -> pd.DataFrame:
    from matchfit.data.marks import marks_columns
    from matchfit.data.sheet import read_sheet
    from matchfit.scoring.club import score_club
    from matchfit.scoring.cycles import score_cycles
    from matchfit.scoring.records import score
    from matchfit.storage import load_folder
    from matchfit_flows.club.store import read_source

    if not workspace.model.exists():
        raise InputError(f"{workspace.root} has no model yet. Run `matchfit run` first.")
    check_target(workspace, out, file)
    advice, model = workspace.params.advice, load_folder(workspace.model.parent)
    if club := model.layout.club:
        answers = score_club(model, club, read_source(file, workspace.zone), advice)
    elif marks := model.layout.indicators:
        answers = score_cycles(model, marks, read_sheet(file, marks_columns(marks)))
    else:
        answers = score(model, read_sheet(file, model.layout.predictors), advice)
    write_csv(out, answers)
    return answers


def check_target(workspace: Workspace, out: Path, source: Path | None = None) -> None:
    if out.exists() and not out.is_file():
        raise InputError(f"{out} is not a plain file. Choose another --out.")
    kept = [workspace.data, workspace.imports, workspace.briefings, workspace.models]
    if source and source.is_dir():
        kept += [source / f"{kind}.csv" for kind in KINDS]
    elif source:
        kept.append(source)
    if any(out.resolve().is_relative_to(path.resolve()) for path in kept):
        raise InputError(f"writing {out} could overwrite data. Choose another --out.")
