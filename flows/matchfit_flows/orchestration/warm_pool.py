"""The warm processes of one `matchfit run`. What they print goes to logs, and never to Prefect."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import LifoQueue
from typing import Any

from matchfit.errors import InputError
from matchfit_flows.workspace import progress
from matchfit_flows.workspace.folder import SHARING, Workspace
from matchfit_flows.workspace.processes import environment, stage_failure, stage_log
from matchfit_flows.workspace.warm_process import WarmProcess, stop_all
from matchfit_flows.workspace.warm_server import Call, CrashError

# After a call as long as this, a process ends and gives its memory back. A new one costs seconds.
LONG_CALL_SECONDS = 60
OUTSIDE_STAGES = "preflight"  # names the log of all that the processes do between stages


class WarmPool:
    """Up to `size` processes, each started when it is first needed."""

    def __init__(self, workspace: Workspace, size: int) -> None:
        self.workspace = workspace
        self.env = environment() | {SHARING: str(workspace.sharing_file)}
        self.background = ThreadPoolExecutor(1)
        self.idle: LifoQueue[WarmProcess | None] = LifoQueue()  # The warmest is on top.
        for _ in range(size):
            self.idle.put(None)
        stage_log(workspace, OUTSIDE_STAGES).write_bytes(b"")

    def run_stage(self, stage: str, call: Call, on_progress: Callable[[float], None]) -> None:
        log = stage_log(self.workspace, stage)
        log.write_text(f"Running stage '{stage}':\n", encoding="utf-8")
        with log.open(encoding="utf-8", errors="replace") as file:

            def show_progress() -> None:
                for line in file.readlines():
                    if (share := progress.parse(line)) is not None:
                        on_progress(share)

            try:
                self._call(stage, call._replace(log=log), show_progress)
            except InputError as error:
                with suppress(OSError), log.open("a", encoding="utf-8") as end:  # if there is room
                    print(error, file=end)
                raise

    def submit(self, call: Call) -> Future[Any]:
        """A call that is no stage. These run in the background, one after another."""
        return self.background.submit(self._call, OUTSIDE_STAGES, call, lambda: None)

    def take_idle(self) -> list[WarmProcess]:
        """Out of the pool, to be stopped. Calls that have not begun are dropped."""
        self.background.shutdown(wait=False, cancel_futures=True)
        taken = [self.idle.get() for _ in range(self.idle.qsize())]
        return list(filter(None, taken))

    def _call(self, name: str, call: Call, while_waiting: Callable[[], None]) -> Any:
        try:
            with self._borrowed() as process:
                return process.call(call, while_waiting)
        except CrashError:
            raise stage_failure(self.workspace, name) from None

    @contextmanager
    def _borrowed(self) -> Iterator[WarmProcess]:
        process = self.idle.get()
        start = time.monotonic()
        try:
            if not process or not process.is_alive():
                with stage_log(self.workspace, OUTSIDE_STAGES).open("ab") as output:
                    process = WarmProcess.start(self.workspace.root, os.getpid(), self.env, output)
            yield process
            if time.monotonic() - start > LONG_CALL_SECONDS:
                stop_all([process])
        finally:
            self.idle.put(process)
