"""What a warm process is asked to do. Its working directory is in the workspace.

Each function imports what it needs only after `_workspace` has fixed the number of threads.
"""

import os
from importlib import import_module

from matchfit.errors import InputError
from matchfit_flows.setup.upgrade import upgrade
from matchfit_flows.stages import run_stage
from matchfit_flows.workspace.folder import THREAD_VARIABLES, Workspace

THREADS = "MATCHFIT_THREADS"  # the count with which this process loaded its libraries


def stage(name: str, arguments: list[str]) -> None:
    _refuse_outdated_graph()
    workspace = _workspace()
    if name == "fingerprint":  # It is the first, so no stage has read a club's tables yet.
        for message in bring_tables_in_step():
            print(message)
    run_stage(Workspace(workspace.root), name, arguments)  # It reads params.yaml as it guards it.


def bring_tables_in_step() -> list[str]:
    """What it took to bring a club's tables and its ledger in step."""
    workspace = _workspace()
    if workspace.params.data.kind != "club":
        return []
    from matchfit_flows.club.store import bring_in_step

    return bring_in_step(workspace)


def code_hashes() -> dict[str, str]:
    workspace = _workspace()
    from matchfit_flows.stages import fingerprint

    return fingerprint.workspace_hashes(workspace)


def describe() -> str:
    workspace = _workspace()
    from matchfit_flows.stages import preflight

    return preflight.describe(workspace)


def verdict() -> list[str]:
    workspace = _workspace()
    from matchfit.stored.results import read_results
    from matchfit.studies.registry import report_of

    return list(report_of(read_results(workspace)).verdict())


def load(name: str) -> None:
    """Import a stage ahead of its turn, and let it prepare what needs no input."""
    workspace = _workspace()
    module = import_module(f"matchfit_flows.stages.{name}")
    if hasattr(module, "warm_up"):
        module.warm_up(workspace)


def _refuse_outdated_graph() -> None:
    """Only a stage upgrades the workspace, because only its error stops DVC."""
    workspace = Workspace.here()
    if set(upgrade(workspace)) - {workspace.mlflow_database}:
        raise InputError(
            "the workspace was upgraded after DVC had read its old files, so this stage did not "
            "run. Give the same command again."
        )


def _workspace() -> Workspace:
    """Read anew for each call, since its files may have been edited."""
    workspace = Workspace.here()
    # The order of a sum depends on the threads, so they are fixed before any library loads.
    n_threads = str(workspace.params.training.threads)
    if os.environ.setdefault(THREADS, n_threads) != n_threads:
        raise InputError("training.threads in params.yaml changed while the study ran. Run again.")
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, n_threads))
    return workspace
