"""The processes of a run: one run per workspace, and none left behind."""

import os
import shutil
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from matchfit.errors import InputError
from matchfit_flows import progress
from matchfit_flows.workspace import SHARING, Workspace

MARK = "MATCHFIT_RUN_IN"  # inherited by every process that a run starts
ERROR = "matchfit: "  # how the CLI starts a message for the user


class StageError(InputError):
    """A stage's process failed."""


def environment() -> dict[str, str]:
    """Ours, with this installation's commands first: it may not be activated."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    return os.environ | {"PATH": path}


def call(root: Path, *command: str) -> None:
    if command[0] == "dvc":
        command = (sys.executable, "-m", *command)
    elif not shutil.which(command[0]):
        raise InputError(f"{command[0]} is not installed, and a workspace needs it.")
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    if done.returncode:
        raise InputError(f"`{' '.join(command)}` failed in {root}: {' '.join(done.stderr.split())}")


@contextmanager
def only_run(workspace: Workspace) -> Iterator[None]:
    """Hold the workspace. Under the lock, any process with its mark is a dead run's or ours."""
    lock = FileLock(workspace.state / "run.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"another `matchfit run` is at work in {workspace.root}. Wait for it, or stop it."
        ) from None
    try:
        end_marked(workspace)
        os.environ[MARK] = str(workspace.root)
        yield
    finally:
        os.environ.pop(MARK, None)
        end_marked(workspace)
        lock.release()


def is_running(pid: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def end_marked(workspace: Workspace) -> None:
    killed = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get(MARK) == str(workspace.root):
                process.kill()
                killed.append(process.pid)
    deadline = time.monotonic() + 10
    while any(map(is_running, killed)) and time.monotonic() < deadline:
        time.sleep(0.02)


def reproduce(
    workspace: Workspace, stage: str, sharing: int, on_progress: Callable[[float], None]
) -> None:
    """Run one stage through DVC. Its output goes to a log, and never to Prefect."""
    log = workspace.state / f"logs/{stage}.log"
    log.parent.mkdir(exist_ok=True)
    message = None
    with (
        log.open("w", encoding="utf-8", buffering=1) as file,
        subprocess.Popen(
            # Without the flag, a stage that ends while another holds DVC's lock fails.
            [sys.executable, "-m", "dvc", "--wait-for-lock", "repro", "--single-item", stage],
            cwd=workspace.root,
            env=environment() | {SHARING: str(sharing)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process,
    ):
        for line in process.stdout or ():
            file.write(line)
            if (share := progress.parse(line)) is not None:
                on_progress(share)
            elif line.startswith(ERROR):
                message = line.removeprefix(ERROR).strip()
    if process.returncode:
        raise StageError(message or f"the stage {stage} failed. Its log is {log}.")
