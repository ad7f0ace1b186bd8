"""A club's canonical tables, read from sheets and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any, Self

import pandas as pd
from cachetools import LRUCache, cached

from matchfit.config.club import Rule
from matchfit.config.section import column_key
from matchfit.errors import InputError
from matchfit.io import cells, times
from matchfit.io.raw_table import check_file
from matchfit.io.text_table import TextTable, read_text_table
from matchfit.studies.club import values
from matchfit.studies.club.measures import TEXT, usual_rule
from matchfit.studies.club.names import known_names
from matchfit.studies.club.periods import PERIOD_COLUMNS, session_days, whole_sessions
from matchfit.studies.club.values import DATES, Conventions
from matchfit.studies.club.wellness import End, bad_ends


@dataclass(frozen=True)
class Kind:
    """The columns of a table. Any other column of numbers is a load or a wellness item."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    title: str | None = None  # what tells apart the rows of one athlete and date
    takes_numbers: bool = False

    @property
    def columns(self) -> list[str]:
        return [*self.required, *self.optional]


KINDS = {
    "sessions": Kind(
        ("athlete", "date"), ("session", "type", "start", "source", "club"), "session", True
    ),
    "injuries": Kind(
        ("athlete", "date"),
        ("return_date", "contact", "tissue", "site", "expected_return", "modified_from"),
        "site",
    ),
    "wellness": Kind(("athlete", "date"), takes_numbers=True),
    "roster": Kind(("athlete",), ("aliases", "position", "birth_date", "joined", "left")),
    "fixtures": Kind(("date",), ("opponent", "club")),
    "days_off": Kind(("date",), ("club",)),
    "columns": Kind(("column",), ("unit", "rule", "bad_end")),
}
PLANNED = ("fixtures", "days_off")  # Their dates may lie ahead.
IN_ORDER = [
    ("date", "return_date"),
    ("date", "expected_return"),
    ("date", "modified_from"),
    ("joined", "left"),
]
STORE_MARK = "format.txt"  # in a folder that matchfit wrote
AS_WRITTEN = Conventions()


@dataclass(frozen=True)
class Club:
    """Each table has all the columns of its kind, and may have no rows.

    The tables may hold a whole league. Only a table in which a row names a `club` has that column.
    """

    sessions: pd.DataFrame
    injuries: pd.DataFrame
    wellness: pd.DataFrame
    roster: pd.DataFrame
    fixtures: pd.DataFrame
    days_off: pd.DataFrame
    columns: pd.DataFrame  # what mappings, answers and values said of loads and wellness items

    @classmethod
    def of(cls, tables: Mapping[str, pd.DataFrame]) -> Self:
        return cls(**{kind: complete(kind, tables.get(kind, pd.DataFrame())) for kind in KINDS})

    @property
    def n_clubs(self) -> int:
        """How many the sessions name."""
        return cells.folded(self.sessions["club"]).nunique() if "club" in self.sessions else 0

    @property
    def names(self) -> dict[str, str]:
        """From the key of every spelling to its athlete."""
        tables = self.sessions, self.injuries, self.wellness
        return known_names(self.roster, (n for t in tables for n in t["athlete"].unique()))

    def rules(self, aggregate: Mapping[str, Rule] | None = None) -> dict[str, Rule]:
        """How each load combines: by `aggregate`, else as stated on import, else by its name."""
        stated = stated_rules(self.columns) | dict(aggregate or {})
        loads = measured("sessions", self.sessions)
        return {load: stated.get(load) or usual_rule(load) for load in loads}

    def bad_ends(self) -> dict[str, End]:
        """Which end of each wellness item is bad, for those where it is known."""
        forms = self.wellness[measured("wellness", self.wellness)]
        ends = bad_ends(forms, self.wellness["athlete"], _stated(self.columns, "bad_end"))
        return {item: end for item, end in ends.items() if end != "both"}

    def known_on(self, morning: pd.Timestamp) -> Self:
        """Sessions and injuries before that day, and its forms. Later rows leave no column.

        Days off are declared ahead, so all of them are known.
        """
        day = pd.Timedelta(days=1)

        def until(kind: str, last: pd.Timestamp) -> pd.DataFrame:
            table = getattr(self, kind)
            table = table[table["date"] <= last].reset_index(drop=True)
            further = [*measured(kind, table), *texts(kind, table)]
            return table.drop(columns=[column for column in further if table[column].isna().all()])

        ends = {"sessions": -day, "injuries": -day, "wellness": 0 * day, "fixtures": day}
        return replace(self, **{kind: until(kind, morning + end) for kind, end in ends.items()})

    def named(self) -> Self:
        """With one spelling per athlete, across case, spacing and the roster's aliases."""
        names = self.names
        tables = {}
        for kind, table in vars(self).items():
            if "athlete" not in table:
                continue
            spelled = {n: names.get(cells.name_key(n)) for n in table["athlete"].dropna().unique()}
            if any(written != athlete for written, athlete in spelled.items()):
                tables[kind] = table.assign(athlete=table["athlete"].map(spelled).astype("str"))
        return replace(self, **tables)


def complete(kind: str, table: pd.DataFrame) -> pd.DataFrame:
    """With every column of its kind, in order and typed, then its numbers and its other text."""
    names_clubs = "club" in table and table["club"].notna().any()
    columns = [column for column in KINDS[kind].columns if column != "club" or names_clubs]
    types = {column: "datetime64[us]" if column in DATES else "str" for column in columns}
    numbers = table[measured(kind, table)]
    mixed = [column for column, dtype in numbers.dtypes.items() if dtype == "object"]
    numbers = numbers.assign(**{c: pd.to_numeric(numbers[c], errors="coerce") for c in mixed})
    numbers = numbers.astype("float64").copy()  # in one block
    notes = table[texts(kind, table)].astype("str")
    return pd.concat([table.reindex(columns=columns).astype(types), numbers, notes], axis=1)


def measured(kind: str, table: pd.DataFrame) -> list[str]:
    """A table's loads or wellness items."""
    return sorted(set(_further(kind, table)) - set(texts(kind, table)))


def texts(kind: str, table: pd.DataFrame) -> list[str]:
    """A table's further columns of text, such as a pain site."""
    types = table.dtypes.to_dict()

    def holds_text(column: str) -> bool:
        if pd.api.types.is_object_dtype(types[column]):
            values = table[column].dropna()  # A stray word does not turn numbers into text.
            return 2 * sum(isinstance(value, str) for value in values) > len(values)
        return pd.api.types.is_string_dtype(types[column])

    return [column for column in _further(kind, table) if holds_text(column)]


def stated_rules(columns: pd.DataFrame) -> dict[str, Rule]:
    """The rules in a table of `columns`."""
    return _stated(columns, "rule")


def table_files(folder: Path) -> dict[str, Path]:
    names = {file.name.casefold(): file for file in sorted(folder.glob("*"))}
    return {kind: names[f"{kind}.csv"] for kind in KINDS if f"{kind}.csv" in names}


def read_club(folder: Path, conventions: Conventions = AS_WRITTEN) -> Club:
    """A workspace's store as it stands, or a user's own folder by the rules for exports."""
    files = table_files(folder)
    if "sessions" not in files:
        raise InputError(
            f"{folder} is not a folder with a sessions.csv. In a workspace, add sessions with "
            "`matchfit import sessions FILE`."
        )
    conventions = replace(conventions, stored=(folder / STORE_MARK).is_file())
    tables = {}
    # In a user's own folder, a file of that name is something else.
    if (file := files.pop("columns", None)) and conventions.stored:
        tables["columns"] = read_table("columns", file, conventions)
        units = _stated(tables["columns"], "unit")
        conventions = replace(conventions, texts=[c for c, unit in units.items() if unit == TEXT])
    read = _read_stored_table if conventions.stored else read_table
    tables |= {kind: read(kind, file, conventions) for kind, file in files.items()}
    return Club.of(tables)


def _contents_key(kind: str, file: Path, conventions: Conventions) -> tuple[str, bytes, str]:
    check_file(file)
    return kind, sha256(file.read_bytes()).digest(), repr(conventions)


@cached(LRUCache(len(KINDS)), key=_contents_key, lock=Lock())
def _read_stored_table(kind: str, file: Path, conventions: Conventions) -> pd.DataFrame:
    """After a change, the app parses only the table that changed."""
    return read_table(kind, file, conventions)


def read_table(kind: str, file: Path, conventions: Conventions = AS_WRITTEN) -> pd.DataFrame:
    return typed_table(kind, read_text_table(file, KINDS[kind].columns, empty_ok=True), conventions)


def typed_table(kind: str, sheet: TextTable, conventions: Conventions = AS_WRITTEN) -> pd.DataFrame:
    """The columns of `kind` that the sheet has, and its numbers.

    A stored table keeps its other text and all its rows. Any other loses both its other text and
    its repeated rows, and its periods become sessions.
    """
    table = typed_labels(kind, sheet, conventions)
    further = further_columns(kind, sheet, conventions)
    numeric = values.number_columns(sheet, further, conventions)
    if KINDS[kind].takes_numbers or conventions.stored:
        if len(table) and not numeric and not conventions.stored:
            raise no_numbers(sheet)
        numbers = values.plain_numbers(sheet, numeric, conventions)
        table = table.join(values.in_our_units(sheet, numbers, conventions.units))
    for column in further:
        if column not in table and (conventions.stored or column in conventions.texts):
            table[column] = values.plain_text(sheet.cells[column], conventions)
    table = table.dropna(subset=KINDS[kind].required)
    if not conventions.stored:
        table = table.drop_duplicates()
    # matchfit stores no periods, so a stored table that has them was put there by hand.
    if kind == "sessions" and (not conventions.stored or "period" in table):
        return whole_sessions(table)
    return table.reset_index(drop=True)


def typed_labels(kind: str, sheet: TextTable, conventions: Conventions) -> pd.DataFrame:
    """The columns of `kind` that the sheet has, and a session's period, by line."""
    spec = KINDS[kind]
    text = sheet.cells
    sheet.require(spec.required, f"A table of {kind} needs {' and '.join(spec.required)}.")
    present = [column for column in spec.columns if column in text and column != "start"]
    conventions = replace(conventions, date_order=values.date_order(text, present, conventions))
    table = pd.DataFrame(
        {column: values.typed_column(sheet, column, conventions) for column in present}, text.index
    )
    for column in spec.required:
        blank = table[column].isna() & ~cells.filled(text[column])
        sheet.reject(column, blank, "is not allowed here. Fill it in, or remove the line")
    for first, last in IN_ORDER:
        if first in table and last in table:
            early = table[last] < table[first]
            sheet.reject(last, early, f"is before its {first}")
            table[last] = table[last].mask(early)
    if kind == "sessions":
        starts = text.get("start", text["date"])
        table["start"] = times.clocks(starts, table["date"], conventions.zone)
        if periods := _period_columns(sheet, conventions):
            table["period"] = text[periods[0]]
        if not conventions.stored and ("start" in text or table["start"].notna().any()):
            table["date"] = session_days(table, times.stamps(starts, conventions.zone))
    if conventions.today and "date" in table and kind not in PLANNED:
        late = table["date"] > conventions.today
        sheet.reject("date", late, "is in the future")
        table["date"] = table["date"].mask(late)
    if kind == "columns":
        table["column"] = table["column"].map(column_key, na_action="ignore")
    return table


def further_columns(kind: str, sheet: TextTable, conventions: Conventions) -> list[str]:
    """The sheet's columns that `typed_labels` does not read."""
    periods = _period_columns(sheet, conventions) if kind == "sessions" else []
    return [column for column in _further(kind, sheet.cells) if column not in periods]


def no_numbers(sheet: TextTable) -> InputError:
    return InputError(f"{sheet.source} has no column of numbers beside its date.")


def _further(kind: str, table: pd.DataFrame) -> list[str]:
    others = {"period"} if kind == "sessions" else set()
    return sorted(set(table.columns) - set(KINDS[kind].columns) - others)


def _period_columns(sheet: TextTable, conventions: Conventions) -> list[str]:
    names = ["period"] if conventions.stored else PERIOD_COLUMNS
    return [column for column in names if column in sheet.cells]


def _stated(columns: pd.DataFrame, what: str) -> dict[str, Any]:
    if what not in columns:
        return {}
    said = columns.dropna(subset=what)
    return dict(zip(said["column"], said[what], strict=True))
