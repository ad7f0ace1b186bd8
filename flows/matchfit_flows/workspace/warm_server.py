"""The inside of a `WarmProcess`. It listens on loopback for callers that know its secret."""

import hmac
import os
import pickle
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from matchfit.errors import InputError, NoModelError
from matchfit_flows.workspace.liveness import is_running, kill_with_descendants
from matchfit_flows.workspace.start_up import prepare_process

HOST = "127.0.0.1"
SECRET = "MATCHFIT_PROCESS_SECRET"  # the variable that hands it over
POLL_SECONDS = 0.05
GRACE_SECONDS = 5  # for an idle process to end in good order after its owner


class Call(NamedTuple):
    function: str  # as `module:name`, so that the caller need not import it
    arguments: tuple[Any, ...] = ()
    log: Path | None = None  # for what it prints, in place of the process's own output


class CrashError(Exception):
    """The process died, or the call raised what is no message for the user. Its output says why."""


def serve(owner: int, port_file: Path) -> None:
    """Until the owner has ended, or a caller sends None in place of a call."""
    secret = os.environ.pop(SECRET).encode()
    busy = threading.Event()
    threading.Thread(target=_end_after, args=[owner, busy], daemon=True).start()
    with socket.create_server((HOST, 0)) as listener:
        listener.settimeout(POLL_SECONDS)
        draft = port_file.with_suffix(".draft")
        draft.write_bytes(b"%d" % listener.getsockname()[1])
        draft.replace(port_file)
        while is_running(owner):
            with suppress(TimeoutError, ConnectionError):
                connection = listener.accept()[0]
                connection.settimeout(GRACE_SECONDS)  # A silent stranger holds nobody up.
                with connection, connection.makefile("rb") as stream:
                    if not hmac.compare_digest(stream.read(len(secret)), secret):
                        continue
                    connection.settimeout(None)
                    if (call := pickle.load(stream)) is None:
                        return
                    busy.set()
                    answer = _answer(call)
                    busy.clear()
                    connection.sendall(pickle.dumps(answer))


def _end_after(owner: int, busy: threading.Event) -> None:
    """At once, if a call is under way."""
    while is_running(owner):
        time.sleep(POLL_SECONDS)
    busy.wait(GRACE_SECONDS)
    kill_with_descendants(os.getpid())


def _answer(call: Call) -> Any:
    """The function's result, or the error that the caller is to raise."""
    try:
        with _output_to(call.log) if call.log else nullcontext():
            return _run(call)
    # Only the message travels, as the caller may lack the error's class.
    except NoModelError as error:
        return NoModelError(str(error))
    except (InputError, OSError) as error:
        return InputError(str(error))


def _run(call: Call) -> Any:
    try:
        return resolve_name(call.function)(*call.arguments)
    except (InputError, OSError):
        raise
    except Exception:
        traceback.print_exc()
        return CrashError()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()


@contextmanager
def _output_to(log: Path) -> Iterator[None]:
    """By file descriptor, so that the log also gets what compiled libraries print."""
    originals = {number: os.dup(number) for number in (1, 2)}
    try:
        with log.open("ab") as file:
            for number in originals:
                os.dup2(file.fileno(), number)
        yield
    finally:
        for number, original in originals.items():
            os.dup2(original, number)
            os.close(original)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to act on.
    prepare_process()
    serve(int(sys.argv[1]), Path(sys.argv[2]))
