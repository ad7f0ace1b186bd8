"""Read or simulate the data, check it, make the labelled records, and count the cohort."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from matchfit.cohorts.club import club_records
from matchfit.cohorts.cycles import cycle_records
from matchfit.cohorts.records import study_columns, study_records
from matchfit.data.marks import marks_columns, read_marks
from matchfit.data.records import Records
from matchfit.data.sheet import Sheet, read_sheet
from matchfit.data.simulate_marks import simulate_marks
from matchfit.features.calendar import build_calendar
from matchfit_flows.club.store import workspace_club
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
        club, risk = workspace_club(workspace)
        records, cohort = club_records(build_calendar(club, data.club))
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


def _sheet(workspace: Workspace, columns: list[str], simulate: Callable[[], pd.DataFrame]) -> Sheet:
    if file := workspace.params.data.file:
        return read_sheet(workspace.data / file, columns)
    workspace.refuse_unnamed_data()
    return Sheet.from_frame(simulate(), "The simulated table")
