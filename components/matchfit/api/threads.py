"""The threads of a study in the caller's process: those of its folds, and of each library."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib import import_module
from operator import call
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController, threadpool_limits

from matchfit.config.candidates import Candidate
from matchfit.config.params import Params
from matchfit.models.registry import model_class

VARIABLE = "OMP_NUM_THREADS"  # which our CatBoost model reads
MOST_JOBS = 4  # Memory sets this limit, as each job holds a fold's rows.
# The other models seed torch or filter warnings, which all threads share, or are a user's code.
THREAD_SAFE = {"base_rate", "blend", "catboost", "dhnn", "hazard", "lightgbm", "logistic", "svm"}
SAMPLERS = {"smote", "ctgan"}  # They change what all threads share, too.


def n_jobs(params: Params, candidate: Candidate | None = None) -> int:
    """How many threads may work side by side, on that candidate's folds if one is given."""
    if candidate and (candidate.model not in THREAD_SAFE or candidate.balance in SAMPLERS):
        return 1
    return min(max(cpu_count() // params.training.threads, 1), MOST_JOBS)


def side_by_side(tasks: Sequence[Callable[[], Any]], jobs: int, n_threads: int) -> Iterator[Any]:
    """The tasks' results, in order. An interrupt drops those that have not begun."""
    if min(jobs, len(tasks)) < 2:
        yield from map(call, tasks)
        return
    openmp = ThreadpoolController().select(user_api="openmp")  # It has a limit for each thread.
    pool = ThreadPoolExecutor(jobs, initializer=lambda: openmp.limit(limits=n_threads))
    try:
        yield from pool.map(call, tasks)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def fixed_threads(params: Params) -> Iterator[None]:
    """The order of a sum depends on the threads. Only libraries that are loaded can be limited."""
    n = params.training.threads
    models = [model_class(candidate.model) for candidate in params.candidates.values()]
    if params.uses_ctgan or any(hasattr(model, "device") for model in models):
        import_module("torch")  # Loaded under the limit, it would keep that limit for good.
    with ExitStack() as restoring:
        if torch := sys.modules.get("torch"):
            restoring.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(n)
        restoring.enter_context(threadpool_limits(n))
        restoring.callback(_set_variable, os.environ.get(VARIABLE))
        _set_variable(str(n))
        yield


def _set_variable(value: str | None) -> None:
    if value is None:
        del os.environ[VARIABLE]
    else:
        os.environ[VARIABLE] = value
