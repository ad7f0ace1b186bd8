"""All the commands that users give, in the order of --help."""

from matchfit_flows.cli import browser, club, ledger, operations, research, study
from matchfit_flows.cli.root import app

for commands in (study.app, research.app, browser.app, ledger.app, club.app, operations.app):
    app.add_typer(commands)
