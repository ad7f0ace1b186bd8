"""`matchfit stage`. Under `dvc repro` it hands the stage to a warm process, which the first stage
starts and the last one ends. Anywhere else it runs the stage itself."""

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import psutil

from matchfit.errors import InputError
from matchfit_flows.workspace.warm_process import WarmProcess, stop_all
from matchfit_flows.workspace.warm_server import Call, CrashError

FIRST_STAGE = "fingerprint"  # It always runs, and so does the last.
LAST_STAGE = "publish"
REPORTING_STAGES = ("inspect", "report", LAST_STAGE)
DVC_STATE = Path(".dvc/tmp")
LOCK_FILE = DVC_STATE / "rwlock"


def call_of(function: str, *arguments: object) -> Call:
    """Of a function in `stage_calls`."""
    return Call(f"matchfit_flows.orchestration.stage_calls:{function}", arguments)


def lock_holders(root: Path) -> set[int]:
    """The ids of DVC's processes that are at work on a stage. The file may be half written."""
    file = root / LOCK_FILE
    content = file.read_bytes() if file.exists() else b""
    return set(map(int, re.findall(rb'"pid": (\d+)', content)))


def is_probably_stale(root: Path) -> bool:
    """A guess, before the first stage, that only decides how early libraries are loaded."""
    lock = root / "dvc.lock"
    return not lock.exists() or lock.stat().st_mtime < (root / "params.yaml").stat().st_mtime


def run_stage_command(name: str, arguments: list[str]) -> None:
    holders = lock_holders(Path.cwd())
    dvc = next((parent.pid for parent in psutil.Process().parents() if parent.pid in holders), None)
    if not (dvc and ReproProcesses(dvc).run(name, arguments)):
        from matchfit_flows.orchestration import stage_calls

        stage_calls.stage(name, arguments)


class ReproProcesses:
    """Those of one DVC command. Its stages find them through files, and they end when it does."""

    def __init__(self, owner: int) -> None:
        self.owner = owner
        # A stage whose command sets a variable of its own does not share them.
        variables = sorted(item for item in os.environ.items() if item[0] != "DVC_STAGE")
        key = hashlib.sha256(json.dumps([owner, variables]).encode()).hexdigest()[:16]
        self.working = DVC_STATE / f"matchfit-{key}-working.json"
        self.reporting = DVC_STATE / f"matchfit-{key}-reporting.json"

    def run(self, name: str, arguments: list[str]) -> bool:
        """False if there is no process, as when DVC runs one stage with --single-item."""
        if name == FIRST_STAGE:
            self._stop()  # Those of an earlier run may hold code that has been edited since.
            with suppress(CrashError):  # Each stage then runs in its own process.
                self._start(self.working)
        if not (process := _recorded(self.working)):
            return False
        if name in REPORTING_STAGES:
            process = _recorded(self.reporting) or process
        elif name in ("train", "compare") or is_probably_stale(Path.cwd()):
            self._prepare_reporting()
        try:
            process.call(call_of("stage", name, arguments))
        except KeyboardInterrupt:
            process.kill()
            raise
        except CrashError:
            raise InputError(f"the stage {'@'.join([name, *arguments])} failed.") from None
        if name == FIRST_STAGE and is_probably_stale(Path.cwd()):
            process.send(call_of("load", "train")).close()  # while DVC looks for what is stale
        if name == LAST_STAGE:
            self._stop()
        return True

    def _prepare_reporting(self) -> None:
        """DVC runs one stage at a time, so another core can load what the last ones need."""
        if not _recorded(self.reporting):
            process = self._start(self.reporting)
            for stage in REPORTING_STAGES:
                process.send(call_of("load", stage)).close()

    def _start(self, record: Path) -> WarmProcess:
        process = WarmProcess.start(Path.cwd(), self.owner, os.environ)
        record.touch(0o600)
        record.write_bytes(json.dumps(asdict(process)).encode())
        return process

    def _stop(self) -> None:
        stop_all(filter(None, map(_recorded, [self.working, self.reporting])))
        for record in DVC_STATE.glob("matchfit-*.json"):
            if not _recorded(record):
                record.unlink(missing_ok=True)


def _recorded(record: Path) -> WarmProcess | None:
    """None if there is no such process, or a crash left its record half written."""
    try:
        process = WarmProcess(**json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
    return process if process.is_alive() else None
