"""Read or simulate the records, check them, and count the cohort."""

from typing import Any

from matchfit.data.ingest import study_columns, study_records
from matchfit.data.records import Records
from matchfit.data.sheet import Sheet, read_sheet
from matchfit.data.simulate_records import simulate_records
from matchfit.errors import InputError
from matchfit_flows.dataset import write_records
from matchfit_flows.files import write_json
from matchfit_flows.workspace import Workspace


def run(workspace: Workspace) -> None:
    records, cohort = load(workspace)
    write_records(workspace, records)
    write_json(workspace.work / "records/cohort.json", cohort)


def load(workspace: Workspace) -> tuple[Records, dict[str, Any]]:
    data = workspace.params.data
    if data.file:
        sheet = read_sheet(workspace.data / data.file, study_columns(data.columns))
    elif unused := sorted(workspace.data.glob("*.csv")):
        raise InputError(
            f"data/{unused[0].name} is in the workspace, but data.file in params.yaml is blank, "
            "which would study simulated records instead. Name the file there, or remove it."
        )
    else:
        sheet = Sheet.from_frame(simulate_records(data.simulation), "The simulated table")
    return study_records(sheet, data.columns)
