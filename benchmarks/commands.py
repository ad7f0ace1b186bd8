"""Commands as a user runs them, with their time and memory."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import httpx
import psutil

from matchfit_flows.workspace.processes import environment


def measure(folder: Path, *command: object, **variables: str) -> tuple[float, float]:
    """Seconds, and the peak of all its processes' resident memory, summed, in GB."""
    with TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            [*map(str, command)],
            cwd=folder,
            env=environment() | variables,
            stdout=output,
            stderr=output,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
        if process.returncode:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read()}")
    return time.perf_counter() - start, peak / 1e9


@contextmanager
def running_app(root: Path) -> Iterator[tuple[psutil.Popen, httpx.Client]]:
    """The app's process, and a client that has opened its address."""
    command = ["matchfit", "app", "--port", "0"]
    with psutil.Popen(command, cwd=root, env=environment(), stdout=subprocess.PIPE) as app:
        try:
            address = app.stdout.readline().decode().split()[1]
            client = httpx.Client(base_url=address.split("?")[0], timeout=300, trust_env=False)
            client.get(address)
            yield app, client
        finally:
            app.terminate()
