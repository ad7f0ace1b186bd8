"""The `matchfit` command. Each command imports what it needs, so that --help is instant."""

import gc
import io
import sys

from matchfit.errors import InputError, NoModelError
from matchfit_flows.cli import browser, club, ledger, operations, research, study
from matchfit_flows.cli.root import app
from matchfit_flows.workspace.start_up import prepare_process

for commands in (study.app, research.app, browser.app, ledger.app, club.app, operations.app):
    app.add_typer(commands)


def main() -> None:
    prepare_process()
    if sys.argv[1:2] in (["brief"], ["predict"]):  # They end before garbage could pile up.
        gc.disable()
    _write_utf_8()
    try:
        app()
    except (InputError, OSError) as error:
        print(f"matchfit: {' '.join(str(error).split())}", file=sys.stderr)
        sys.exit(NoModelError.STATUS if isinstance(error, NoModelError) else 1)


def _write_utf_8() -> None:
    """To a file or a pipe, Windows would write a code page that lacks many names' letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
