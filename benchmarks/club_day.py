"""A club's morning, with 30 athletes and three simulated seasons that came in one day at a time; a
season of wide exports; and a league's file. With `--no-models` it trains nothing."""

import sys
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from commands import measure
from scale import use_unjudged

from matchfit.config.club import ClubSimulation
from matchfit.studies.club.importing.merging import Change
from matchfit.studies.club.importing.reading import read_file
from matchfit.studies.club.simulator import simulate_club
from matchfit.studies.club.tables import Club
from matchfit_flows.club.briefings import read_issued
from matchfit_flows.club.ledger.readings import record_reading
from matchfit_flows.club.ledger.replay import Replay
from matchfit_flows.club.ledger.saving import save
from matchfit_flows.club.originals import copies_to_keep
from matchfit_flows.club.store import changing, write_store
from matchfit_flows.setup.scaffold import apply_overlays, create
from matchfit_flows.workspace.folder import Workspace

PERIODS = ["Session", "Warm-up", "Drill", "Game"]
BANDS = 1660
N_IMPORTS = 900
SYLLABLES = ["ka", "ren", "mi", "to", "sol", "an", "der", "lu", "vik", "es", "bo", "na", "ri"]


def export(file: Path, day: pd.Timestamp) -> Path:
    """In OpenField's layout: 120 rows of 1,667 columns."""
    rng = np.random.default_rng(day.toordinal())
    table = pd.DataFrame(
        {
            "Player Name": np.repeat([f"Athlete {i + 1:02}" for i in range(30)], len(PERIODS)),
            "Period Name": PERIODS * 30,
            "Date": f"{day:%d/%m/%Y}",
            "Unix Start Time": int(day.timestamp()) + 36_000,
            "Total Duration": "01:10:00",
            "Total Distance": rng.uniform(3000, 9000, 120).round(1),
            "Maximum Velocity": rng.uniform(22, 32, 120).round(1),
        }
    )
    bands = pd.DataFrame(rng.integers(9999, size=(120, BANDS))).add_prefix("Band ")
    table.join(bands).to_csv(file, index=False)
    return file


def league_file(file: Path, first_day: str) -> Path:
    """A week of 2,000 athletes, who share 50 first names and 40 last names."""
    rng = np.random.default_rng(0)
    words = rng.permutation(["".join(word).title() for word in product(SYLLABLES, repeat=3)])
    names = [f"{first} {last}" for first, last in product(words[:50], words[50:90])]
    table = pd.DataFrame(
        product(names, pd.date_range(first_day, periods=7)), columns=["athlete", "date"]
    )
    table.assign(minutes=70, distance=rng.integers(3000, 9000, len(table))).to_csv(
        file, index=False
    )
    return file


def with_daily_imports(folder: Path, club: Club) -> Path:
    """A workspace whose ledger has an import for each of the last 900 days with sessions.

    The entries are those that `import` makes, but the tables are written only once.
    """
    root = create(folder / "w", "club", "quick", None, empty=True).root
    workspace = Workspace(root)
    days = list(club.sessions.groupby("date"))[-N_IMPORTS:]
    earlier = club.sessions[club.sessions["date"] < days[0][0]]
    workspace.ledger("club").unlink()
    write_store(root / "data/club", replace(club, sessions=earlier))
    originals = {}
    with changing(workspace) as ledger:
        for day, sessions in days:
            sessions.to_csv(file := folder / "sessions.csv", index=False)
            reading = read_file("sessions", file, {})
            kept = workspace.imports / f"sessions/{day:%F}.csv"
            record, copies = copies_to_keep(
                workspace, file, file.read_bytes(), kept, reading, set()
            )
            originals |= copies
            entry = ledger.add_entry("import", kind="sessions", files=[record])
            for kind, rows in record_reading(ledger, record, reading, {}).items():
                changes = [Change("merge", [entry.new_id()], row) for row in rows]
                record.changes[kind] = ledger.add_changes(kind, changes)
            ledger.write(entry)
        replay = Replay(ledger)
        save(workspace, ledger, {k: replay.csv(k) for k in ("sessions", "columns")}, originals)
    print(f"{len(days)} imports, {len(club.sessions):,} sessions, {len(club.wellness):,} forms")
    return root


def seconds(root: Path, *commands: list[object]) -> str:
    """The median of these commands' times."""
    return f"{median(measure(root, 'matchfit', *command)[0] for command in commands):.1f} s"


def time_models(root: Path, morning: pd.Timestamp) -> None:
    """A model gives no risks on a morning that it learned from, so `morning` follows the data."""
    brief: list[object] = ["brief", "--as-of", f"{morning:%F}"]
    network = {"model": "ganformer", "balance": "none", "settings": {"max_epochs": 1}}
    for name, candidate in {
        "blend": {"model": "blend", "balance": "none"},
        "ganformer": network,
    }.items():
        overlay = {
            "candidates!": {name: candidate},
            "split": {"every": None},
            "evaluation": {"prefer": None, "bootstraps": 20},
        }
        apply_overlays(root / "params.yaml", [overlay | {"advice": {"medium_from": 0.01}}])
        measure(root, "dvc", "repro", "finalize")
        use_unjudged(root)
        print(f"brief with {name}:", seconds(root, brief, brief, brief))
        issued = read_issued(Workspace(root), f"{morning:%F}").issues[-1].briefing
        assert any(entry.risk for entry in issued.athletes), issued.warnings


def main(folder: Path) -> None:
    club = simulate_club(ClubSimulation(athletes=30, days=1120, variables=8), horizon=7)[0]
    root = with_daily_imports(folder, club)
    eve = club.fixtures["date"].max() - pd.Timedelta(days=1)
    brief: list[object] = ["brief", "--as-of", f"{eve:%F}"]
    print("brief:", seconds(root, brief, brief, brief))
    if "--no-models" not in sys.argv:
        time_models(root, club.sessions["date"].max() + pd.Timedelta(days=1))

    def imports(days: pd.DatetimeIndex) -> list[Path]:
        return [export(folder / f"{day:%F}.csv", day) for day in days]

    next_days = pd.date_range(club.sessions["date"].max() + pd.Timedelta(days=1), periods=3)
    daily = [["import", "sessions", file] for file in imports(next_days)]
    print("a day's export:", seconds(root, *daily))
    print("undo of the last import:", seconds(root, *[["undo"]] * 3))
    print("undo of an old import:", seconds(root, *(["undo", entry] for entry in (2, 3, 4))))
    season = pd.date_range(end=club.sessions["date"].min() - pd.Timedelta(days=1), periods=300)
    print("300 exports:", seconds(root, ["import", "sessions", *imports(season)]))

    league = create(folder / "league", "club", "quick", None, empty=True).root
    for week, first_day in {"first": "2025-03-03", "second": "2025-03-10"}.items():
        file = league_file(folder / "league.csv", first_day)
        print(f"2,000 athletes, {week} week:", seconds(league, ["import", "sessions", file]))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
