"""What has changed outside matchfit, taken into the ledger; and the tables written from it."""

from dataclasses import dataclass, field
from pathlib import Path

from matchfit.errors import InputError
from matchfit.studies.club.importing.merging import Difference, StoredTable
from matchfit.studies.club.tables import KINDS
from matchfit_flows.club.ledger.database import Ledger
from matchfit_flows.club.ledger.hand_edits import record_edits, sort_tables
from matchfit_flows.club.ledger.open_spreadsheet import version_opened
from matchfit_flows.club.ledger.readings import Rereader, with_rules_applied
from matchfit_flows.club.ledger.replay import Replay, differences, in_words
from matchfit_flows.club.ledger.saving import (
    original_path,
    save,
    settings_hash,
    table_paths,
    tables_folder,
)
from matchfit_flows.club.notices import add_notices
from matchfit_flows.workspace.folder import Workspace


def catch_up(workspace: Workspace, ledger: Ledger) -> list[str]:
    """Says what it did. What may have cost rows is also a notice, as nobody may be watching."""
    step = _CatchUp(workspace, ledger, Replay(ledger))
    found = sort_tables(workspace, ledger, step.replay)
    copies = step.set_aside(found.earlier, found.foreign)
    if found.edited:
        step.take_edits(found.edited)
    if (settings := settings_hash(workspace)) != ledger.status.settings:
        step.take_settings(settings)
    save(workspace, ledger, {kind: step.replay.csv(kind) for kind in KINDS}, copies)
    add_notices(workspace, step.warnings)
    return step.messages + step.warnings


@dataclass
class _CatchUp:
    workspace: Workspace
    ledger: Ledger
    replay: Replay  # of the ledger as it is after each step
    messages: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def set_aside(self, earlier: list[str], foreign: list[str]) -> dict[Path, bytes]:
        """Gives the copies to keep of the tables that are about to be replaced."""
        paths = table_paths(tables_folder(self.workspace))
        if earlier:
            self.messages.append(
                "Missing or out of date, as after `dvc checkout`, and written again from the "
                f"ledger: {', '.join(paths[kind].name for kind in earlier)}. To take an import or "
                "an edit back, use `matchfit undo`."
            )
        copies = {}
        for kind in foreign:
            content = paths[kind].read_bytes()
            copy = original_path(self.workspace, kind, f"replaced-{kind}.csv", content)
            copies[copy] = content
            self.warnings.append(
                f"{paths[kind].name} came from no version that the ledger knows, and is written "
                f"again from the ledger. It is kept as {copy}, which you can import."
            )
        return copies

    def take_edits(self, tables: dict[str, StoredTable]) -> None:
        tables = {kind: self._as_opened(stored) for kind, stored in tables.items()}
        if not (entry := record_edits(self.workspace, self.ledger, tables)):
            return
        changed = self._replay_again(list(tables))
        entry.effect = in_words(changed)
        self.ledger.write(entry)
        self._say(
            f"An edit by hand is now entry {entry.number} ({entry.effect}). "
            f"`matchfit undo {entry.number}` takes it back.",
            changed,
        )

    def take_settings(self, settings: str) -> None:
        self.replay.make(KINDS)  # while the entries are as they were
        try:
            self.warnings += Rereader(self.workspace, self.ledger).apply_mappings()
            self.ledger.status.settings = settings
        except InputError as error:  # A mapping that is half written must not stop a briefing.
            self.warnings.append(f"No change of a mapping is applied, because of {error}")
        if changed := self._replay_again(list(KINDS)):
            text = f"A changed mapping or rule applies to earlier imports ({in_words(changed)})."
            self._say(text, changed)

    def _as_opened(self, stored: StoredTable) -> StoredTable:
        """The version of the table in which the edit was made."""
        if not (earlier := version_opened(self.workspace, self.replay, stored)):
            return stored
        self.warnings.append(
            f"{stored.kind}.csv was saved without the rows that were imported last, as by a "
            "spreadsheet that was open meanwhile. They are kept. To take an import back, use "
            "`matchfit undo`."
        )
        return earlier

    def _replay_again(self, kinds: list[str]) -> dict[str, Difference]:
        before = self.replay
        before.make(kinds)
        self.replay = with_rules_applied(self.workspace, self.ledger)
        return differences(before, self.replay, kinds)

    def _say(self, text: str, changed: dict[str, Difference]) -> None:
        lost_rows = any(difference.removed for difference in changed.values())
        (self.warnings if lost_rows else self.messages).append(text)
