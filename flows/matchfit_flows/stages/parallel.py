"""A stage's folds and permutations, over this machine's cores or a Dask cluster."""

import os
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from joblib import Parallel, delayed

from matchfit.errors import InputError
from matchfit_flows.workspace.code_hash import code_hash
from matchfit_flows.workspace.folder import THREAD_VARIABLES, Workspace
from matchfit_flows.workspace.progress import track

Task = Callable[[], Any]  # It must read and write no file of the workspace.
WORTH_JOBS_SECONDS = 5  # of work. Two jobs save half of that, and take as long to start and stop.


def spread(
    workspace: Workspace,
    tasks: Sequence[Task],
    name: str,
    modules: list[str],
    may_be_quick: bool = False,
) -> list[Any]:
    """The tasks' results, in order. `modules` are the code that a cluster must have unchanged."""
    if workspace.settings.dask_scheduler:
        results = _on_cluster(workspace, tasks, modules)
    else:
        results = _on_this_machine(workspace, tasks, may_be_quick)
    return list(track(results, len(tasks), name))


def _on_this_machine(
    workspace: Workspace, tasks: Sequence[Task], may_be_quick: bool
) -> Iterator[Any]:
    """Tasks run in this process until jobs would pay, and other stages have left cores for them."""
    waiting = list(tasks)
    while waiting and (may_be_quick or workspace.jobs == 1):
        start = time.process_time()
        yield waiting.pop(0)()
        may_be_quick = (time.process_time() - start) * len(waiting) < WORTH_JOBS_SECONDS
    if waiting:
        # joblib replaces a job whose memory has grown, and no task is lost by that.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        parallel = Parallel(min(workspace.jobs, len(waiting)), return_as="generator", batch_size=1)
        yield from parallel(delayed(task)() for task in waiting)


def _on_cluster(workspace: Workspace, tasks: Sequence[Task], modules: list[str]) -> Iterator[Any]:
    """joblib's own Dask backend would wait for ever on a cluster that has lost its workers."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("dask_scheduler needs matchfit's `team` extra installed.") from None

    address = workspace.settings.dask_scheduler
    patience = workspace.settings.pools.patience_seconds
    try:
        client = Client(address, timeout=min(patience, 30))
    except (OSError, TypeError) as error:
        raise InputError(f"Dask at {address} cannot be reached: {error}") from None
    with client:
        n_threads = workspace.params.training.threads
        code = code_hash(modules)
        futures = [
            client.submit(_run_on_worker, task, n_threads, modules, code, pure=False)
            for task in tasks
        ]
        worker_last_seen = time.monotonic()
        for future in futures:
            while not future.done():
                worker_threads = client.nthreads().values()
                # Fits in one process would share torch's random numbers.
                if any(count > 1 for count in worker_threads):
                    raise InputError(f"start the Dask workers at {address} with --nthreads 1.")
                if worker_threads:
                    worker_last_seen = time.monotonic()
                elif time.monotonic() - worker_last_seen > patience:
                    raise InputError(f"Dask at {address} has had no worker for {patience:.0f} s.")
                with suppress(TimeoutError):
                    future.exception(timeout=2)
            yield future.result()


def _run_on_worker(task: Task, n_threads: int, modules: list[str], code: str) -> Any:
    from threadpoolctl import threadpool_limits

    if code_hash(modules) != code:
        raise InputError("a Dask worker has other code or library versions than this workspace.")
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(n_threads)))
    with threadpool_limits(n_threads):
        return task()
