"""Where `matchfit app` finds a club when it is started outside a workspace."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from matchfit_flows.app import server
from matchfit_flows.cli.commands import app
from matchfit_flows.workspace.folder import Workspace


@pytest.fixture
def served(tmp_path, monkeypatch):
    roots = []
    monkeypatch.setattr(server, "serve", lambda workspace, port: roots.append(workspace.root))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.chdir(tmp_path)
    return roots


def test_an_empty_folder_becomes_a_club(served, tmp_path):
    (tmp_path / ".DS_Store").touch()
    assert "Started a new club" in CliRunner().invoke(app, ["app"]).output
    assert served == [tmp_path]
    assert Workspace(tmp_path).ledger("club").exists()


def test_from_any_other_folder_the_club_at_home_is_offered_and_later_opened(
    served, tmp_path, monkeypatch
):
    (tmp_path / "letter.txt").touch()
    assert CliRunner().invoke(app, ["app"], input="n\n").exit_code == 1
    assert [entry.name for entry in tmp_path.iterdir()] == ["letter.txt"]

    CliRunner().invoke(app, ["app"], input="\n")
    monkeypatch.chdir(tmp_path)
    assert "new club" not in CliRunner().invoke(app, ["app"]).output
    assert served == [tmp_path / "matchfit-club"] * 2
