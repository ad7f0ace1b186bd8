"""The Prefect flow: one task per stage that may be stale, each waiting for its parents."""

import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from graphlib import TopologicalSorter
from typing import Any

from prefect import flow, get_client, task
from prefect.artifacts import create_link_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.filters import FlowRunFilter
from prefect.futures import PrefectFuture, wait
from prefect.runtime import flow_run
from prefect.states import Cancelled, Completed, Failed, State
from prefect.task_runners import ThreadPoolTaskRunner

from matchfit_flows.orchestration.server import mark_dead
from matchfit_flows.workspace.folder import Workspace

RECORDING_SECONDS = 15
# It is given a stage and the stage's parents, and says whether the stage was stale.
RunStage = Callable[[str, list[str]], bool]


def run_flow(
    workspace: Workspace, parents: dict[str, list[str]], stale: list[str], run_stage: RunStage
) -> None:
    """Run the `stale` stages, and those of their descendants whose inputs then change.

    After a failure no more stages start, and the error is raised once the running ones have ended.
    """
    run_name = f"workspace-{workspace.tag}"
    n_parallel = workspace.settings.parallel_stages
    affected = affected_stages(parents, stale)
    unfinished = set(affected)
    errors: list[Exception] = []
    on_terminate = signal.getsignal(signal.SIGTERM)
    counting = threading.Lock()

    def share_cores() -> None:
        with counting:
            n_ready = sum(unfinished.isdisjoint(affected[other]) for other in unfinished.copy())
            workspace.sharing_file.write_bytes(b"%d" % max(min(n_ready, n_parallel), 1))

    @task(cache_policy=NO_CACHE, task_run_name="{name}")  # DVC decides what is stale.
    def stage(name: str) -> State:
        try:
            if errors:
                return Cancelled(message="Another stage failed.")
            ran = run_stage(name, parents[name])
            return Completed() if ran else Completed(name="UpToDate")
        except Exception as error:
            errors.append(error)  # Its message may name an athlete, so Prefect is not told it.
            return Failed(message=f"{name} failed. Its log is in the workspace.")
        finally:
            unfinished.discard(name)
            with suppress(OSError):  # A full disk is the next stage's to report.
                share_cores()

    @flow(
        name="matchfit", flow_run_name=run_name, task_runner=ThreadPoolTaskRunner[Any](n_parallel)
    )
    def study() -> State:
        signal.signal(signal.SIGTERM, on_terminate)  # Prefect's would wait for every running stage.
        futures: dict[str, PrefectFuture] = {}
        for name, upstream in affected.items():
            wait_for = [futures[parent] for parent in upstream]
            futures[name] = stage.submit(name, return_state=False, wait_for=wait_for)
        mark_dead(run_name)
        wait(list(futures.values()))

        # The descendants of a failed stage stay pending.
        _await_records(sum(future.state.is_final() for future in futures.values()))
        if errors:
            return Failed(message="A stage failed.")
        link = (workspace.state / "report.url").read_text(encoding="utf-8")
        create_link_artifact(link, "The study's report", key=f"{workspace.settings.name}-report")
        return Completed()

    share_cores()
    state = study(return_state=True)
    if errors:
        raise errors[0]
    state.result()  # It raises what went wrong in the flow itself.


def affected_stages(parents: dict[str, list[str]], stale: list[str]) -> dict[str, list[str]]:
    """The stale stages and their descendants, each with its parents among them.

    They are ordered by depth. A task holds a thread while it waits, and in this order it keeps
    none from a stage that could run.
    """
    affected: dict[str, list[str]] = {}
    for name in TopologicalSorter(parents).static_order():
        upstream = [parent for parent in parents[name] if parent in affected]
        if upstream or name in stale:
            affected[name] = upstream
    return affected


def _await_records(n_tasks: int) -> None:
    """Task states reach the server late, and a temporary server would exit without them."""
    ours = FlowRunFilter.model_validate({"id": {"any_": [flow_run.id]}})
    deadline = time.monotonic() + RECORDING_SECONDS
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            runs = client.read_task_runs(flow_run_filter=ours)
            if sum(1 for run in runs if run.state and run.state.is_final()) >= n_tasks:
                return
            time.sleep(0.05)
