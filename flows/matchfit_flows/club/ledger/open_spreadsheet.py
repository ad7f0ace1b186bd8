"""A spreadsheet that was open during an import, and then saves the table without it."""

from collections import defaultdict

from matchfit.studies.club.importing.editing import hand_changes
from matchfit.studies.club.importing.merging import Change, StoredTable
from matchfit.studies.club.importing.plain_rows import as_rows
from matchfit_flows.club.ledger.hand_edits import written_and_found
from matchfit_flows.club.ledger.replay import Replay
from matchfit_flows.workspace.folder import Workspace


def version_opened(workspace: Workspace, now: Replay, stored: StoredTable) -> StoredTable | None:
    """The table without its latest imports, if the edited file holds nothing of them.

    A file that only lacks one row is taken at its word.
    """
    changes = _changes(workspace, stored)
    first, n_missed = _missed_imports(now, stored, changes)
    if not n_missed or len(changes) == 1:
        return None
    earlier = now.without_imports_from(first)[stored.kind]
    was_emptied = not any(earlier.rows())
    if was_emptied or len(_changes(workspace, earlier)) > len(changes) - n_missed:
        return None
    return earlier


def _changes(workspace: Workspace, stored: StoredTable) -> list[Change]:
    written, found = written_and_found(workspace, stored)
    return hand_changes(stored, as_rows(written), as_rows(found), str)


def _missed_imports(now: Replay, stored: StoredTable, changes: list[Change]) -> tuple[int, int]:
    """The entry from which on the changes delete every imported row, and how many those are."""
    deleted = {id_ for change in changes if change.action == "delete" for id_ in change.ids}
    is_deleted = defaultdict(list)  # for each row, by the entry that first brought it
    for row in stored.rows():
        number = min(int(id_.partition(".")[0]) for id_ in row.ids)
        is_deleted[number].append(deleted.issuperset(row.ids))
    first = 0
    n_missed = 0
    for entry in reversed(now.entries):
        if entry.action != "import" or not (own := is_deleted[entry.number]):
            continue
        if not all(own):
            break
        first = entry.number
        n_missed += len(own)
    return first, n_missed
