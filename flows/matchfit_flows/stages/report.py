"""Draw the plots, and write the page."""

import pandas as pd

from matchfit.reports.page import render
from matchfit.reports.plots import draw_plots
from matchfit_flows.dataset import read_records
from matchfit_flows.findings import read_findings
from matchfit_flows.workspace import Workspace


def run(workspace: Workspace) -> None:
    findings = read_findings(workspace)
    predictions = {name: pd.read_parquet(workspace.predictions(name)) for name in findings.metrics}
    plots = draw_plots(findings, predictions, read_records(workspace))
    (workspace.results / "plots").mkdir(exist_ok=True)
    for name, png in plots.items():
        (workspace.results / f"plots/{name}.png").write_bytes(png)
    workspace.report.write_text(render(findings, plots), encoding="utf-8")
