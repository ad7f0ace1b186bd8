"""The `matchfit` command. Each command imports what it needs, so that --help is instant."""

import gc
import io
import sys

from matchfit.errors import InputError, NoModelError
from matchfit_flows.workspace.start_up import prepare_process


def main() -> None:
    prepare_process()
    _write_utf_8()
    try:
        _run(sys.argv[1:])
    except (InputError, OSError) as error:
        print(f"matchfit: {' '.join(str(error).split())}", file=sys.stderr)
        sys.exit(NoModelError.STATUS if isinstance(error, NoModelError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)  # as Typer does


def _run(arguments: list[str]) -> None:
    match arguments:
        case ["stage", name, *rest] if "--help" not in arguments:
            # DVC gives this for every stage, so it does not wait for Typer to load.
            from matchfit_flows.orchestration.stage_command import run_stage_command

            run_stage_command(name, rest)
            return
        case ["brief" | "predict", *_]:  # They end before garbage could pile up.
            gc.disable()
    from matchfit_flows.cli.commands import app

    app()


def _write_utf_8() -> None:
    """To a file or a pipe, Windows would write a code page that lacks many names' letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
