"""A club's canonical tables in a workspace, and what `matchfit import` does to them."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from filelock import FileLock

from matchfit.data import cells
from matchfit.data.soccermon import find_soccermon, read_soccermon
from matchfit.data.tables import KINDS, Club, complete, measured, read_club, read_table, table_files
from matchfit.errors import InputError, suggest
from matchfit_flows.files import digest, write_csv
from matchfit_flows.workspace import Workspace

FORMAT = "1"
FOLDER = "club"  # in data/


def read_store(folder: Path) -> Club:
    _check_format(folder)
    return read_club(folder)


def read_source(path: Path) -> Club:
    """A folder of canonical tables, or SoccerMon as published."""
    if soccermon := find_soccermon(path):
        return Club.of(read_soccermon(soccermon))
    if path.is_file():
        raise InputError(
            f"{path} is a file, and a club's data is a folder with a sessions.csv. For one table "
            "of labelled records, use --preset multimodal."
        )
    return read_store(path)


def write_store(folder: Path, club: Club) -> None:
    for kind in KINDS:
        _write(folder, kind, getattr(club, kind))


def import_files(
    workspace: Workspace, kind: str, files: Sequence[Path], date_order: str | None
) -> str:
    """Add the files' rows to a table: all of them or, on any error, none."""
    data = workspace.params.data
    if kind not in KINDS:
        raise InputError(f"unknown kind of table {kind!r}. {suggest(kind, KINDS)}")
    if date_order not in (None, "dmy", "mdy"):
        raise InputError(f"--date-order is dmy or mdy, not {date_order!r}.")
    if data.kind != "club" or not data.file:
        raise InputError(
            f"{workspace.root} studies {data.kind if data.file else 'simulated data'}, and takes "
            "no imports. Make a workspace for them with `matchfit init DIR --empty`."
        )
    tables = [read_table(kind, file, date_order) for file in files]
    folder = workspace.data / data.file
    with FileLock(workspace.state / "import.lock"):
        _check_format(folder)
        stored = table_files(folder).get(kind)
        table = before = complete(kind, read_table(kind, stored) if stored else pd.DataFrame())
        for new in tables:
            table = merged(kind, table, new)
        for file in files:  # Before the table changes, so that no row can be lost.
            original = workspace.root / "imports" / kind / f"{digest(file)[:8]}-{file.name}"
            original.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, original)
        _write(folder, kind, table, stored)
    kept = len(complete(kind, before.reindex(columns=table.columns)).merge(table))
    return (
        f"{kind}: {len(table) - kept:,} rows new or changed, {len(before) - kept:,} replaced, "
        f"{len(table):,} in all."
        + (f" Numbers: {', '.join(numbers)}." if (numbers := measured(kind, table)) else "")
    )


def merged(kind: str, old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """`new` rows replace the `old` ones of the same athlete, date and whatever else names a row.

    Columns that `new` lacks are kept, so that a file of RPE adds to a file of GPS loads. Unnamed
    sessions of one day are paired in order. An old one beyond the new ones goes, unless it holds
    numbers that `new` has no column for.
    """
    spec = KINDS[kind]
    names = [*spec.required, *(c for c in spec.identity if c in new and new[c].notna().any())]

    def keyed(table: pd.DataFrame) -> pd.DataFrame:
        parts = (cells.folded(table[c].astype("str").fillna("")) for c in names)
        name = pd.Series(list(map("\t".join, zip(*parts, strict=True))), table.index, "str")
        return table.set_index([name.rename("@name"), name.groupby(name).cumcount().rename("@n")])

    old, new = keyed(old), keyed(new)
    others = [c for c in old if c not in new]
    surplus = old.index.isin(new.index.get_level_values(0), level=0) & ~old.index.isin(new.index)
    surplus &= old[measured(kind, old[others])].isna().all(axis=1).to_numpy()
    table = pd.concat([old[~surplus & ~old.index.isin(new.index)], new.join(old[others])])
    table = complete(kind, table.sort_index().reset_index(drop=True))
    return table.sort_values(spec.required[-1], kind="stable", ignore_index=True)


def _write(folder: Path, kind: str, table: pd.DataFrame, file: Path | None = None) -> None:
    write_csv(file or folder / f"{kind}.csv", table)
    (folder / "format.txt").write_text(FORMAT + "\n")


def _check_format(folder: Path) -> None:
    mark = folder / "format.txt"
    if mark.is_file() and (found := mark.read_text().strip()) != FORMAT:
        raise InputError(f"{folder} holds tables in format {found}. Upgrade matchfit to read them.")
