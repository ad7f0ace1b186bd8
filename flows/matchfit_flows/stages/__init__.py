"""One module per stage of dvc.yaml. A stage reads files, calls `matchfit`, and writes files."""

import os
from importlib import import_module

from matchfit.errors import InputError, suggest
from matchfit_flows.files import digest
from matchfit_flows.workspace import Workspace, read_yaml

THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def run_stage(workspace: Workspace, name: str, arguments: list[str]) -> None:
    known = read_yaml(workspace.root, "dvc.yaml")["stages"]
    if name not in known:
        raise InputError(f"unknown stage {name!r}. {suggest(name, known)}")
    before = _inputs(workspace)
    # The order of a sum depends on the threads, so they are fixed before any library loads.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(workspace.params.training.threads)))
    import_module(f"{__name__}.{name}").run(workspace, *arguments)
    # DVC hashes inputs after a stage, so it would file this result under the edited ones.
    if _inputs(workspace) != before:
        raise InputError(
            f"params.yaml or data/ changed while the stage {name!r} ran, so its result was "
            "discarded. Run again."
        )


def _inputs(workspace: Workspace) -> str:
    return digest(read_yaml(workspace.root, "params.yaml"), workspace.data)
