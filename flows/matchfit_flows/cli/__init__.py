"""The `matchfit` command. Each command imports what it needs, so that --help is instant."""

import sys

from matchfit.errors import InputError, NoModelError
from matchfit_flows.cli import club, operations, study
from matchfit_flows.cli.root import app

for commands in (study.app, club.app, operations.app):
    app.add_typer(commands)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        print(f"matchfit: {' '.join(str(error).split())}", file=sys.stderr)
        sys.exit(NoModelError.STATUS if isinstance(error, NoModelError) else 1)
