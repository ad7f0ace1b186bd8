"""A preset's parameters and simulated records, without a workspace to keep."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from matchfit.data.records import Records
from matchfit.params import Params
from matchfit_flows.scaffold import TEMPLATE, apply_overlays, preset_overlays
from matchfit_flows.stages.ingest import load
from matchfit_flows.workspace import Workspace


def study(preset: str, overlay: dict[str, Any]) -> tuple[Params, Records]:
    with TemporaryDirectory() as folder:
        file = Path(shutil.copy(TEMPLATE / "params.yaml", folder))
        apply_overlays(file, [*preset_overlays(preset, "quick"), overlay])
        workspace = Workspace(file.parent)
        return workspace.params, load(workspace)[0]
