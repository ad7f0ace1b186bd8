"""The app's start and its pages, with 30 athletes and three simulated seasons that end today."""

import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import pandas as pd
from commands import measure, running_app
from scale import use_unjudged

from matchfit.config.club import ClubSimulation
from matchfit.studies.club.simulator import simulate_club
from matchfit_flows.club.history import undo
from matchfit_flows.club.importing import Options, import_files
from matchfit_flows.club.store import start_ledger, write_store
from matchfit_flows.setup.scaffold import apply_overlays, create
from matchfit_flows.workspace.folder import Workspace

STARTS = 3
READING_SECONDS = 1  # between a page and the next click


def club_workspace(folder: Path) -> Path:
    """Its last morning is today, two days before a match."""
    club = simulate_club(ClubSimulation(athletes=30, days=1050, variables=8), horizon=7)[0]
    workspace = create(folder, "club", "quick", None, empty=True)
    morning = club.fixtures["date"].max() - pd.Timedelta(days=2)
    club = replace(club.known_on(morning), fixtures=club.fixtures)
    later = workspace.today - morning
    tables = {
        kind: table.assign(**table.select_dtypes("datetime") + later)
        for kind, table in vars(club).items()
    }
    write_store(workspace.root / "data/club", replace(club, **tables))
    start_ledger(Workspace(workspace.root))
    return workspace.root


def put_model_to_use(root: Path, name: str) -> None:
    overlay = {
        "candidates!": {name: {"model": name, "balance": "none"}},
        "evaluation": {"prefer": None, "bootstraps": 20},
    }
    apply_overlays(root / "params.yaml", [overlay])
    measure(root, "dvc", "repro", "finalize")
    use_unjudged(root)


def import_a_session(root: Path) -> None:
    workspace = Workspace(root)
    file = root.with_name("session.csv")
    file.write_text(f"athlete,date,distance,minutes\nAthlete 01,{workspace.today:%F},5000,60\n")
    import_files(workspace, "sessions", [file], Options(add=True))


def two_views(client: httpx.Client, path: str) -> tuple[float, float]:
    time.sleep(READING_SECONDS)
    first, second = (client.get(path).raise_for_status().elapsed for _ in range(2))
    return first.total_seconds(), second.total_seconds()


def one_visit(root: Path) -> dict[str, tuple[float, float]]:
    """The seconds of each page's first view and of its second, and from the start to Today."""
    past = Workspace(root).today - pd.Timedelta(days=10)
    pages = {
        "Today": "/",
        "the coach's view": "/?coach=true",
        "a past morning": f"/?day={past:%F}",
        "Athletes": "/athlete",
        "an athlete's four weeks": "/athlete?name=Athlete+03",
        "an athlete's seasons": "/athlete?name=Athlete+04&span=all",
        "Plan": "/plan",
        "Injuries": "/injuries",
        "Import": "/import",
        "Model": "/model",
    }
    start = time.perf_counter()
    with running_app(root) as (_, client):
        answered = time.perf_counter() - start
        client.get("/").raise_for_status()
        times = {"start (its first answer, and Today)": (answered, time.perf_counter() - start)}
        times |= {name: two_views(client, path) for name, path in pages.items()}
        import_a_session(root)
        times["Today, a second after an import"] = two_views(client, "/")
        undo(Workspace(root))
        return times


def report(root: Path, heading: str) -> None:
    visits = [one_visit(root) for _ in range(STARTS)]
    print(f"{heading}: the first view and the second, as medians of {STARTS} starts")
    for name in visits[0]:
        first, second = map(median, zip(*(visit[name] for visit in visits), strict=True))
        print(f"  {name}: {first:.2f} s, {second:.2f} s", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        root = club_workspace(Path(temporary) / "w")
        report(root, "Without a model")
        put_model_to_use(root, "blend")
        report(root, "With the blend")
