"""Where each stage of `matchfit run` runs, and its progress bar."""

import os
import re
import time
from collections.abc import Callable
from functools import cached_property, partial
from types import FrameType

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from matchfit.models.registry import model_class
from matchfit_flows.orchestration import graph
from matchfit_flows.orchestration.stage_command import LAST_STAGE, call_of
from matchfit_flows.orchestration.warm_pool import WarmPool
from matchfit_flows.workspace.files import read_json
from matchfit_flows.workspace.folder import Workspace
from matchfit_flows.workspace.processes import StageError, end_marked, reproduce
from matchfit_flows.workspace.warm_process import stop_all

OWN_COMMAND = re.compile(r"matchfit stage ([\w -]+)")


class StageRunner:
    """Runs stages on this machine or on the GPU pool."""

    def __init__(self, workspace: Workspace, console: Console) -> None:
        self.workspace = workspace
        self.console = console
        self.working = WarmPool(workspace, workspace.settings.parallel_stages)
        self.publishing = WarmPool(workspace, 1)
        self.progress = Progress(
            SpinnerColumn(),
            TextColumn("{task.description}"),
            BarColumn(),
            TimeElapsedColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self.is_stopping = False

    @cached_property
    def stages(self) -> dict[str, graph.Stage]:
        return graph.stages(self.workspace.root)

    def run(self, stage: str, parents: list[str]) -> bool:
        """False if DVC finds it up to date."""
        if self.is_stopping:
            raise StageError("the run was stopped.")
        start = time.monotonic()
        bar = self.progress.add_task(stage, total=None)

        def show(share_done: float) -> None:
            self.progress.update(bar, total=1, completed=share_done)

        pool = self.workspace.settings.pools.gpu
        is_for_pool = pool and _needs_gpu(self.workspace, stage)
        try:
            if is_for_pool:
                ran = self._run_on_pool(stage, parents, show)
            else:
                ran = self._run_here(stage, show)
        finally:
            self.progress.remove_task(bar)
        if ran:
            where = f", on the pool {pool}" if is_for_pool else ""
            self.announce(stage, time.monotonic() - start, where)
        return ran

    def announce(self, stage: str, seconds: float, where: str = "") -> None:
        self.console.print(f"  {stage:<24}{seconds:6.0f} s{where}")

    def close(self) -> None:
        stop_all([*self.working.take_idle(), *self.publishing.take_idle()])

    def stop(self, signal_number: int, frame: FrameType | None) -> None:
        """End at once: the next run picks up from DVC's and Optuna's records."""
        self.is_stopping = True
        end_marked(self.workspace)
        graph.drop_dead_locks(self.workspace.root, dying=os.getpid())
        self.progress.stop()
        self.console.print("Stopped. `matchfit run` resumes from the finished stages and trials.")
        os._exit(128 + signal_number)

    def _run_on_pool(self, stage: str, parents: list[str], show: Callable[[float], None]) -> bool:
        from matchfit_flows.orchestration.dispatch import run_on_worker

        if not graph.stale(self.workspace.root, [stage]):
            return False
        run_on_worker(self.workspace, stage, parents, show)
        return True

    def _run_here(self, stage: str, show: Callable[[float], None]) -> bool:
        root = self.workspace.root
        command = self.stages[stage].command
        if not command:
            return graph.reproduce(root, stage)
        if own := OWN_COMMAND.fullmatch(str(command)):
            name, *arguments = own[1].split()
            call = call_of("stage", name, arguments)
            pool = self.publishing if name == LAST_STAGE else self.working
            return graph.reproduce(root, stage, partial(pool.run_stage, stage, call, show))
        # The user has added or changed this stage.
        if not graph.stale(root, [stage]):
            return False
        reproduce(self.workspace, stage, show, self.working.env)
        return True


def _needs_gpu(workspace: Workspace, stage: str) -> bool:
    name, _, group = stage.partition("@")
    if name == "augment":
        return workspace.params.uses_ctgan
    if name == "finalize":
        chosen = read_json(workspace.work / "choice.json")["candidate"]
        return chosen["balance"] == "ctgan" or _is_network(chosen["model"])
    if name == "train":
        # Each permutation of the labels needs new synthetic rows.
        return any(
            _is_network(candidate.model)
            or (candidate.balance == "ctgan" and candidate.permutations)
            for candidate in workspace.params.groups[group].values()
        )
    return False


def _is_network(model: str) -> bool:
    return hasattr(model_class(model), "device")
