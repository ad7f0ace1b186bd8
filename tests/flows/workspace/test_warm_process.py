import os
import pickle
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from matchfit.errors import InputError, NoModelError
from matchfit_flows.workspace.warm_process import WarmProcess, stop_all
from matchfit_flows.workspace.warm_server import HOST, Call, CrashError
from servers import alive, until

SLEEPER = [sys.executable, "-c", "import time; time.sleep(600)"]
LONG_CALL = f"import subprocess; job = subprocess.Popen({SLEEPER}); open('busy', 'w'); job.wait()"


def code(text, **options):
    return Call("builtins:exec", (text, {}), **options)


@pytest.fixture
def process(tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('a file of the user was imported')")
    process = WarmProcess.start(tmp_path, os.getpid(), os.environ)
    yield process
    stop_all([process])
    assert not process.is_alive()


def test_calls_share_one_process_and_each_has_its_own_log(process, tmp_path):
    first = tmp_path / "first.log"
    second = tmp_path / "second.log"
    process.call(code("import colorsys, os; print('Modrić'); os.write(2, b'compiled')", log=first))
    process.call(code("import sys; print('colorsys' in sys.modules)", log=second))
    assert "Modrić" in first.read_text(encoding="utf-8")
    assert "compiled" in first.read_text(encoding="utf-8")
    assert second.read_text().split() == ["True"]
    assert process.call(Call("os:getpid")) == process.pid


def test_messages_come_back_and_a_traceback_stays_in_the_log(process, tmp_path):
    with pytest.raises(NoModelError, match=r"^too few$"):
        process.call(code("from matchfit.errors import *; raise NoModelError('too few')"))
    with pytest.raises(InputError, match=r"absent\.csv"):
        process.call(code("open('absent.csv')"))
    with pytest.raises(CrashError):
        process.call(code("1 / 0", log=tmp_path / "log"))
    assert "ZeroDivisionError" in (tmp_path / "log").read_text()
    assert process.call(Call("math:sqrt", (9,))) == 3


def test_a_process_that_dies_is_a_crash(process):
    for _ in range(2):  # during the call, and then before it
        with pytest.raises(CrashError):
            process.call(code("import os; os._exit(9)"))


def test_a_call_without_the_secret_is_not_run(process, tmp_path):
    with socket.create_connection((HOST, process.port)) as stranger, suppress(ConnectionError):
        stranger.sendall(b"0" * len(process.secret) + pickle.dumps(code("open('ran', 'w')")))
        assert stranger.recv(1) == b""
    assert process.call(Call("os.path:exists", ("ran",))) is False


@pytest.mark.parametrize("is_busy", [False, True])
def test_it_ends_with_its_owner(tmp_path, is_busy):
    with subprocess.Popen(SLEEPER) as owner, ThreadPoolExecutor() as threads:
        try:
            process = WarmProcess.start(tmp_path, owner.pid, os.environ)
            if is_busy:
                threads.submit(process.call, code(LONG_CALL))
                until((tmp_path / "busy").exists)
            family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(True)]
        finally:
            owner.kill()
        until(lambda: not alive(family), 60)
