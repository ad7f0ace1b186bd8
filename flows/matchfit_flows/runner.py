"""`matchfit run`: check the study, run what is stale, and show progress."""

import os
import signal
import time
from types import FrameType

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from matchfit.features.preprocessing import feature_names
from matchfit.plan import check_candidates, count_fits
from matchfit.splits import check_folds, study_folds
from matchfit_flows import graph
from matchfit_flows.processes import StageError, end_marked, only_run, reproduce
from matchfit_flows.stages import ingest
from matchfit_flows.workspace import Workspace

FIRST, LAST = "fingerprint", "publish"  # Both always run.


def run_study(workspace: Workspace, console: Console) -> None:
    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    bars = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    failures: list[StageError] = []

    def run(stage: str, sharing: int = 1) -> bool:
        if failures:
            return False
        bar, start = bars.add_task(stage, total=None), time.monotonic()
        try:
            reproduce(
                workspace, stage, sharing, lambda done: bars.update(bar, total=1, completed=done)
            )
            console.print(f"  {stage:<24}{time.monotonic() - start:6.0f} s")
        except StageError as error:
            failures.append(error)
        bars.remove_task(bar)
        return not failures

    def stop(number: int, frame: FrameType | None) -> None:
        """End at once: the next run picks up from DVC's and Optuna's records."""
        failures.append(StageError("stopped"))
        end_marked(workspace)
        graph.drop_dead_locks(workspace.root)
        bars.stop()
        console.print("Stopped. `matchfit run` resumes from the finished stages and trials.")
        os._exit(128 + number)

    workspace.params, workspace.settings  # noqa: B018 (our messages are clearer than DVC's)
    with only_run(workspace), bars:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        graph.drop_dead_locks(workspace.root)
        parents = graph.parents(workspace.root)
        if run(FIRST):
            parents = {s: [p for p in ps if p != FIRST] for s, ps in parents.items() if s != FIRST}
            if graph.stale(workspace.root, list(parents)) == [LAST]:
                console.print("Nothing is stale.")
                run(LAST)
            else:
                console.print(describe(workspace))
                _configure_prefect(workspace)
                from matchfit_flows.flow import run_flow

                run_flow(workspace.root, parents, run, workspace.settings.parallel_stages)
    if failures:
        raise failures[0]


def describe(workspace: Workspace) -> str:
    """The study in a sentence. Input that a stage would refuse is refused here, in seconds."""
    params = workspace.params
    check_candidates(params)
    records, _ = ingest.load(workspace)
    check_folds(records, study_folds(records, params.split))
    for candidate, *_ in (group.values() for group in params.groups.values()):
        feature_names(records.only(candidate.features).layout, params.history, candidate.drop)
    fits = count_fits(params)
    gans = params.uses_ctgan * params.n_folds * params.ctgan.n_seeds
    return (
        f"{len(records):,} {'' if params.data.file else 'simulated '}rows, split by "
        f"{params.split.by}. The {params.study.budget} budget makes up to {sum(fits.values()):,} "
        f"fits of {len(fits)} candidates, {gans} of CTGAN, and then the final model."
    )


def _configure_prefect(workspace: Workspace) -> None:
    """Prefect reads these at import. Without PREFECT_API_URL it starts a temporary server."""
    defaults = {
        "PREFECT_HOME": str(workspace.state / "prefect"),
        "PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "true",
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300",  # A cold start passes 20 s.
        "PREFECT_LOGGING_LEVEL": "CRITICAL",
        "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
        "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
        "PREFECT_LOGGING_TO_API_ENABLED": "false",
    }
    for name, value in defaults.items():
        os.environ.setdefault(name, value)
