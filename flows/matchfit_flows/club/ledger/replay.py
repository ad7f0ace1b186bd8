"""A club's tables, from the entries that are in force."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from matchfit.io.cells import name_key
from matchfit.io.files import csv_bytes
from matchfit.studies.club.importing.merging import Difference, StoredTable
from matchfit.studies.club.names import known_names
from matchfit.studies.club.tables import KINDS
from matchfit_flows.club.ledger.database import Ledger
from matchfit_flows.club.ledger.entries import in_force

OF_ATHLETES = [kind for kind, table in KINDS.items() if "athlete" in table.required]


class Replay:
    """Of the ledger's first `n_entries`, or of all so far. Each table is made on demand."""

    def __init__(self, ledger: Ledger, n_entries: int | None = None) -> None:
        self.ledger = ledger
        self.entries = in_force(ledger.entries[:n_entries])
        self._tables: dict[str, StoredTable] = {}

    def __getitem__(self, kind: str) -> StoredTable:
        if kind not in self._tables:
            self._tables[kind] = self._replayed(kind)
        return self._tables[kind]

    def without_imports_from(self, number: int) -> "Replay":
        replay = Replay(self.ledger)
        replay.entries = [e for e in self.entries if e.action != "import" or e.number < number]
        return replay

    def make(self, kinds: Iterable[str]) -> None:
        """Now, so that they show the entries before a revision."""
        self._tables |= {kind: self[kind] for kind in kinds}

    @cached_property
    def roster_names(self) -> dict[str, str]:
        return known_names(self["roster"].table(), [])

    @cached_property
    def names(self) -> dict[str, str]:
        """From the key of every spelling to its athlete."""
        names = dict(self.roster_names)
        for kind in OF_ATHLETES:
            for name in dict.fromkeys(row.values["athlete"] for row in self[kind].rows()):
                names.setdefault(name_key(name), name)
        return names

    def csv(self, kind: str) -> bytes:
        return csv_bytes(self[kind].table())

    def _replayed(self, kind: str) -> StoredTable:
        table = StoredTable(kind, {} if kind == "roster" else self.roster_names)
        # A batch does nothing the second time, until another changes the rows of its date.
        applied: dict[str | None, set[tuple[int, bool]]] = defaultdict(set)
        dates: dict[int, str | None] = {}
        for entry in self.entries:
            for batch in (b for changes in entry.all_changes() for b in changes.get(kind, ())):
                if batch not in dates:
                    dates[batch] = self._date(table, batch)
                if (batch, entry.overrides) not in applied[dates[batch]]:
                    if table.apply(self.ledger.changes([batch]), entry.overrides):
                        applied[dates[batch]].clear()
                    applied[dates[batch]].add((batch, entry.overrides))
            table.blank_columns.update(entry.added_columns.get(kind, ()))
            if columns := entry.removed_columns.get(kind):
                table.remove_columns(columns)
                applied.clear()
        return table

    def _date(self, table: StoredTable, batch: int) -> str | None:
        changes = self.ledger.batch(batch)
        return changes[0][2]["date"] if changes and "date" in table.key_columns else None


def affected(kinds: set[str]) -> list[str]:
    """The tables that may differ once these have changed: aliases and rules reach further."""
    if "roster" in kinds:
        kinds = kinds | set(OF_ATHLETES)
    if "columns" in kinds:
        kinds = kinds | {"sessions"}
    return [kind for kind in KINDS if kind in kinds]


def differences(before: Replay, after: Replay, kinds: list[str]) -> dict[str, Difference]:
    """Of the tables in which a row has changed."""
    found = {kind: after[kind].difference_from(before[kind]) for kind in kinds}
    return {kind: one for kind, one in found.items() if one.added or one.changed or one.removed}


def in_words(differences: dict[str, Difference]) -> str:
    """Such as 'sessions: 30 added, 2 changed'. The table of columns is named only by itself."""
    parts = []
    for kind, difference in differences.items():
        if kind != "columns" or len(differences) == 1:
            counts = {what: getattr(difference, what) for what in ("added", "changed", "removed")}
            parts.append(
                f"{kind}: " + ", ".join(f"{n:,} {what}" for what, n in counts.items() if n)
            )
    return "; ".join(parts) or "no row changed"
