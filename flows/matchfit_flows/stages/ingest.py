"""Read or simulate the data, check it, make the labelled records, and count the cohort."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from matchfit.cohort import club_records
from matchfit.cycles import cycle_records
from matchfit.data.calendar import Calendar, build_calendar
from matchfit.data.ingest import study_columns, study_records
from matchfit.data.marks import marks_columns, read_marks
from matchfit.data.records import Records
from matchfit.data.sheet import Sheet, read_sheet
from matchfit.data.simulate_marks import simulate_marks
from matchfit.errors import InputError
from matchfit_flows.club_store import read_store
from matchfit_flows.dataset import write_records
from matchfit_flows.files import write_json
from matchfit_flows.workspace import Workspace


def run(workspace: Workspace) -> None:
    records, cohort = load(workspace)
    write_records(workspace, records)
    write_json(workspace.work / "records/cohort.json", cohort)


def load(workspace: Workspace) -> tuple[Records, dict[str, Any]]:
    data = workspace.params.data
    if data.kind == "club":
        calendar, risk = load_calendar(workspace)
        records, cohort = club_records(calendar)
        if risk is not None:
            days = pd.MultiIndex.from_frame(records.keys[["time", "athlete"]])
            records.keys["hazard"] = risk.reindex(days).to_numpy()
        return records, cohort
    if data.kind == "indicators":
        settings = data.indicators
        sheet = _sheet(
            workspace, marks_columns(settings), lambda: simulate_marks(settings.simulation)
        )
        return cycle_records(read_marks(sheet, settings), settings)
    from matchfit.data.simulate_records import simulate_records  # SciPy is slow to import.

    assert data.columns
    sheet = _sheet(
        workspace, study_columns(data.columns), lambda: simulate_records(data.simulation)
    )
    return study_records(sheet, data.columns)


def load_calendar(workspace: Workspace) -> tuple[Calendar, pd.Series | None]:
    """A club's calendar and, if it is simulated, its true risk."""
    data = workspace.params.data
    if data.kind != "club":
        raise InputError(
            f"{workspace.root} studies {data.kind}, and this needs a club's tables. Make a "
            "workspace with `matchfit init DIR --preset club`."
        )
    if data.file:
        return build_calendar(read_store(workspace.data / data.file), data.club), None
    from matchfit.data.simulate_club import simulate_club

    _refuse_unnamed(workspace)
    club, risk = simulate_club(data.club.simulation, data.club.target.days)
    return build_calendar(club, data.club), risk


def _sheet(workspace: Workspace, columns: list[str], simulate: Callable[[], pd.DataFrame]) -> Sheet:
    if file := workspace.params.data.file:
        return read_sheet(workspace.data / file, columns)
    _refuse_unnamed(workspace)
    return Sheet.from_frame(simulate(), "The simulated table")


def _refuse_unnamed(workspace: Workspace) -> None:
    if unused := sorted(workspace.data.rglob("*.csv")):
        raise InputError(
            f"data/{unused[0].relative_to(workspace.data)} is in the workspace, but data.file in "
            "params.yaml is blank, which would study simulated data instead. Name the file there "
            "(for a club, its folder in data/), or remove it."
        )
