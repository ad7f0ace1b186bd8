"""A finished study's results, read back from its workspace."""

from matchfit.reports.findings import Findings
from matchfit_flows.files import read_json
from matchfit_flows.workspace import Workspace


def read_findings(workspace: Workspace) -> Findings:
    return Findings(
        params=workspace.params,
        cohort=read_json(workspace.work / "records/cohort.json"),
        metrics=read_json(workspace.results / "metrics.json"),
        comparison=read_json(workspace.results / "comparison.json"),
        audits=read_json(workspace.audits),
        inspection=read_json(workspace.results / "inspection.json"),
        fits={name: read_json(workspace.fits(name)) for name in workspace.params.candidates},
    )
