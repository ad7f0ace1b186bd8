"""The Prefect flow: one task per stale stage, started as soon as its parents have ended."""

import time
from collections.abc import Callable
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from prefect import flow, get_client, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.filters import FlowRunFilter
from prefect.futures import PrefectFuture, as_completed
from prefect.runtime import flow_run
from prefect.states import Crashed
from prefect.task_runners import ThreadPoolTaskRunner

from matchfit_flows import graph
from matchfit_flows.files import digest

RECORDING_SECONDS = 15


def run_flow(
    root: Path, parents: dict[str, list[str]], run: Callable[[str, int], bool], width: int
) -> None:
    """Call `run` for each stale stage, at most `width` at once, with how many stages share the
    machine as it starts. It returns False on failure."""
    name = f"workspace-{digest(str(root))[:8]}"  # The path itself may hold a person's name.
    unfinished: set[str] = set()

    @task(cache_policy=NO_CACHE, task_run_name="{name}")  # DVC decides what is stale.
    def stage(name: str) -> None:
        succeeded = run(name, min(len(unfinished), width))
        unfinished.discard(name)
        if not succeeded:
            raise RuntimeError(f"{name} failed; its log is in the workspace")

    @flow(name="matchfit", flow_run_name=name, task_runner=ThreadPoolTaskRunner[Any](width))
    def study() -> list[PrefectFuture]:
        _mark_dead_runs(name)
        order = TopologicalSorter(parents)
        order.prepare()
        futures: dict[str, PrefectFuture] = {}
        running: dict[PrefectFuture, str] = {}
        while order.is_active():
            if ready := sorted(order.get_ready(), key=list(parents).index):
                stale = graph.stale(root, ready)
                order.done(*(fresh for fresh in ready if fresh not in stale))
                unfinished.update(stale)
                for key in stale:
                    upstream = [futures[parent] for parent in parents[key] if parent in futures]
                    futures[key] = stage.submit(key, return_state=False, wait_for=upstream)
                    running[futures[key]] = key
            elif running:
                ended = next(as_completed(list(running)))
                ended.wait()
                key = running.pop(ended)
                if ended.state.is_completed():
                    order.done(key)
            else:
                break  # What is left descends from a failure.
        _await_records(len(futures))
        return list(futures.values())  # The flow fails if one of them did.

    state = study(return_state=True)
    if state.is_failed() and not isinstance(error := state.result(raise_on_failure=False), list):
        raise error


def _mark_dead_runs(name: str) -> None:
    """A killed flow stays Running. We hold the workspace's lock, so any other one is dead."""
    running = {"name": {"any_": [name]}, "state": {"type": {"any_": ["RUNNING"]}}}
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(running)):
            if str(run.id) != flow_run.id:
                client.set_flow_run_state(run.id, Crashed(message="Found dead."), force=True)


def _await_records(n_tasks: int) -> None:
    """Task states reach the server late, and a temporary server would exit without them."""
    ours = FlowRunFilter.model_validate({"id": {"any_": [flow_run.id]}})
    deadline = time.monotonic() + RECORDING_SECONDS
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            runs = client.read_task_runs(flow_run_filter=ours)
            if sum(bool(run.state and run.state.is_final()) for run in runs) >= n_tasks:
                return
            time.sleep(0.2)
