"""The `matchfit` command. Each command imports what it needs, so that --help is instant."""

import sys

from matchfit.errors import InputError
from matchfit_flows.cli import club, study
from matchfit_flows.cli.root import app

for commands in (study.app, club.app):
    app.add_typer(commands)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"matchfit: {' '.join(str(error).split())}")
