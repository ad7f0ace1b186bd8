"""Tables that differ from the ledger's: edited by hand, or put back by DVC."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from matchfit.errors import InputError
from matchfit.io.files import csv_bytes
from matchfit.studies.club.importing.editing import hand_changes
from matchfit.studies.club.importing.merging import StoredTable
from matchfit.studies.club.importing.plain_rows import as_rows
from matchfit.studies.club.sources import FORMAT, store_format
from matchfit.studies.club.tables import read_table, texts
from matchfit.studies.club.values import Conventions
from matchfit_flows.club.ledger.database import Ledger
from matchfit_flows.club.ledger.entries import Entry
from matchfit_flows.club.ledger.replay import Replay
from matchfit_flows.club.ledger.saving import (
    checksum,
    found_checksums,
    table_paths,
    tables_folder,
    written_checksums,
)
from matchfit_flows.workspace.folder import Workspace


@dataclass
class FoundTables:
    edited: dict[str, StoredTable] = field(default_factory=dict)  # each as it was before the edit
    earlier: list[str] = field(default_factory=list)  # missing, or as they once were
    foreign: list[str] = field(default_factory=list)  # from no version that the ledger can make


def sort_tables(workspace: Workspace, ledger: Ledger, now: Replay) -> FoundTables:
    """Why each table that is not the ledger's differs."""
    folder = tables_folder(workspace)
    found = found_checksums(folder)
    written = written_checksums(folder)
    before_ledger = store_format(folder) not in (None, FORMAT)
    # Without imports of its own, a workspace follows the tables that `dvc pull` brings.
    follows = not before_ledger and not any(entry.files for entry in ledger.entries)
    tables = FoundTables()
    for kind, current in ledger.status.checksums.items():
        if found.get(kind) == current:
            continue
        versions = ledger.versions(kind)
        base = written.get(kind, current)
        if kind not in found or (
            found[kind] in versions
            and (
                written.get(kind) != current
                or _is_checked_out_alone(
                    workspace, now, kind, found[kind], versions[found[kind]] or 0
                )
            )
        ):
            tables.earlier.append(kind)
        elif (base == current and not before_ledger) or (follows and base not in versions):
            tables.edited[kind] = now[kind]
        elif checksum((then := Replay(ledger, versions.get(base) or 0)).csv(kind)) == base:
            tables.edited[kind] = then[kind]
        else:
            tables.foreign.append(kind)
        if kind in found:
            ledger.note_version(kind, found[kind], derived=False)
    return tables


def record_edits(
    workspace: Workspace, ledger: Ledger, edited: dict[str, StoredTable]
) -> Entry | None:
    """One entry for all the tables, unless they were only saved again."""
    entry = ledger.add_entry("edit")
    for kind, stored in edited.items():
        written, found = written_and_found(workspace, stored)
        if changes := hand_changes(stored, as_rows(written), as_rows(found), entry.new_id):
            entry.changes[kind] = ledger.add_changes(kind, changes)
        if added := sorted(set(found) - set(written) - {"period"}):
            entry.added_columns[kind] = added
        if removed := sorted(set(written) - set(found)):
            entry.removed_columns[kind] = removed
        if added or removed:
            entry.changes.setdefault(kind, [])
    if entry.changes:
        return entry
    ledger.entries.pop()
    return None


def written_and_found(
    workspace: Workspace, stored: StoredTable
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table as it reads from a file that nobody has touched, and from the edited one."""
    kind = stored.kind
    table = stored.table()
    conventions = Conventions(workspace.zone, texts=texts(kind, table), stored=True)
    with TemporaryDirectory(dir=workspace.state) as scratch:
        (file := Path(scratch, f"{kind}.csv")).write_bytes(csv_bytes(table))
        written = read_table(kind, file, conventions)
    edited = table_paths(tables_folder(workspace))[kind]
    return written, _read_edited(stored, written, edited, conventions)


def _read_edited(
    stored: StoredTable, written: pd.DataFrame, file: Path, conventions: Conventions
) -> pd.DataFrame:
    """A spreadsheet saves dates and numbers in its own country's way. Where the file does not show
    which that is, the right reading is the one that changes least."""
    try:
        return read_table(stored.kind, file, conventions)
    except InputError as error:
        refusal = error
    readings = []
    for order, decimal in product(["dmy", "mdy"], ".,"):
        with suppress(InputError):
            usual = replace(conventions, usual_order=order, usual_decimal=decimal)
            found = read_table(stored.kind, file, usual)
            changes = hand_changes(stored, as_rows(written), as_rows(found), str)
            readings.append((sum(len(change.values) for change in changes), found))
    fewest = min((n_cells for n_cells, _ in readings), default=0)
    best = [found for n_cells, found in readings if n_cells == fewest]
    if not best or not all(found.equals(best[0]) for found in best):
        raise InputError(
            f"{refusal} The table was edited by hand. Correct it, or delete the file to get it "
            "back as it was."
        )
    return best[0]


def _is_checked_out_alone(
    workspace: Workspace, now: Replay, kind: str, md5: str, n_entries: int
) -> bool:
    """An earlier table beside today's checksums may as well be an edit that was reverted by hand.
    It is DVC's doing if DVC has it, and taking it for an edit would lose an import."""
    later = [entry for entry in now.entries if entry.number > n_entries and kind in entry.kinds]
    cached = workspace.root / ".dvc/cache/files/md5" / md5[:2] / md5[2:]
    return cached.exists() and any(entry.action != "edit" for entry in later)
