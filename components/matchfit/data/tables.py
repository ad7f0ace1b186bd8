"""A club's canonical tables, read from sheets and checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from matchfit.data import cells
from matchfit.data.sheet import Sheet, read_sheet
from matchfit.errors import InputError


@dataclass(frozen=True)
class Kind:
    """The columns of a table. Any other column of numbers is a load or a wellness item."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    identity: tuple[str, ...] = ()  # with the required columns, what makes a row the same row
    takes_numbers: bool = False

    @property
    def columns(self) -> list[str]:
        return [*self.required, *self.optional]


KINDS = {
    "sessions": Kind(("athlete", "date"), ("session", "type"), ("session", "type"), True),
    "injuries": Kind(("athlete", "date"), ("return_date", "contact", "tissue", "site"), ("site",)),
    "wellness": Kind(("athlete", "date"), takes_numbers=True),
    "roster": Kind(("athlete",), ("aliases", "position", "birth_date", "joined", "left")),
    "fixtures": Kind(("date",), ("opponent",)),
}
DATES = ("date", "return_date", "birth_date", "joined", "left")
CHOICES = {
    "type": {"training": "training", "match": "match", "game": "match", "rehab": "rehab"},
    "contact": dict.fromkeys(["yes", "y", "true", "1", "contact"], "yes")
    | dict.fromkeys(["no", "n", "false", "0", "non-contact", "non contact", "noncontact"], "no"),
}
NEVER_NEGATIVE = ("minutes", "distance", "sprint_distance", "top_speed", "player_load", "srpe")
IN_ORDER = [("date", "return_date"), ("joined", "left")]
YEARS = 1900, 2100
TO_SETTLE = "Write dates as 2025-03-14, or give `matchfit import` --date-order dmy or mdy"


@dataclass(frozen=True)
class Club:
    """Each table has all the columns of its kind, and may have no rows."""

    sessions: pd.DataFrame
    injuries: pd.DataFrame
    wellness: pd.DataFrame
    roster: pd.DataFrame
    fixtures: pd.DataFrame

    @classmethod
    def of(cls, tables: Mapping[str, pd.DataFrame]) -> Self:
        return cls(**{kind: complete(kind, tables.get(kind, pd.DataFrame())) for kind in KINDS})


def complete(kind: str, table: pd.DataFrame) -> pd.DataFrame:
    """With every column of its kind, in order and typed."""
    columns = KINDS[kind].columns
    table = table.reindex(columns=columns + measured(kind, table))
    return table.astype({c: "datetime64[us]" if c in DATES else "str" for c in columns})


def measured(kind: str, table: pd.DataFrame) -> list[str]:
    """A table's loads or wellness items."""
    return sorted(set(table.columns) - set(KINDS[kind].columns))


def table_files(folder: Path) -> dict[str, Path]:
    names = {file.name.casefold(): file for file in sorted(folder.glob("*"))}
    return {kind: names[f"{kind}.csv"] for kind in KINDS if f"{kind}.csv" in names}


def read_club(folder: Path) -> Club:
    files = table_files(folder)
    if "sessions" not in files:
        raise InputError(
            f"{folder} is not a folder with a sessions.csv. In a workspace, add sessions with "
            "`matchfit import sessions FILE`."
        )
    return Club.of({kind: read_table(kind, file) for kind, file in files.items()})


def read_table(kind: str, file: Path, date_order: str | None = None) -> pd.DataFrame:
    return typed_table(kind, read_sheet(file, KINDS[kind].columns, empty_ok=True), date_order)


def typed_table(kind: str, sheet: Sheet, date_order: str | None = None) -> pd.DataFrame:
    """The columns of `kind` that the sheet has, and its numbers. Other text is left out."""
    spec, text = KINDS[kind], sheet.cells
    sheet.require(spec.required, f"A table of {kind} needs {' and '.join(spec.required)}.")
    present = [column for column in spec.columns if column in text]
    dated = [text[column] for column in present if column in DATES]
    date_order = date_order or (cells.shown_order(pd.concat(dated)) if dated else None)

    table = pd.DataFrame({c: _column(sheet, c, date_order) for c in present}, index=text.index)
    for column in spec.required:
        sheet.refuse(column, table[column].isna(), "is not allowed. Fill it in, or remove the line")
    for first, last in IN_ORDER:
        if first in table and last in table:
            sheet.refuse(last, table[last] < table[first], f"is before its {first}")
    if spec.takes_numbers:
        table = table.join(_numbers(sheet, measured(kind, text)))
        if len(table) and not measured(kind, table):
            raise InputError(f"{sheet.source} has no column of numbers beside its {present[-1]}.")
    return table.drop_duplicates().reset_index(drop=True)


def _column(sheet: Sheet, column: str, date_order: str | None) -> pd.Series:
    text = sheet.cells[column]
    if column in DATES:
        days = cells.days(sheet, column, date_order, TO_SETTLE)
        if column == "birth_date":  # A year of two digits is read as the nearest such year.
            return days.mask(days > pd.Timestamp.now(), days - pd.DateOffset(years=100))
        sheet.refuse(column, days.notna() & ~days.dt.year.between(*YEARS), "is no likely date")
        return days
    if column in CHOICES:
        written = cells.categories(text)
        meant = written.map(CHOICES[column]).astype("str")
        choices = ", ".join(dict.fromkeys(CHOICES[column].values()))
        sheet.refuse(column, written.notna() & meant.isna(), f"is not one of {choices}")
        return meant
    if column in ("athlete", "aliases", "session", "opponent"):
        return cells.names(text)
    return cells.categories(text)


def _numbers(sheet: Sheet, columns: list[str]) -> pd.DataFrame:
    numeric = [c for c in columns if c in NEVER_NEGATIVE or _holds_numbers(sheet.cells[c])]
    for column in numeric:
        if "@" in column:
            raise InputError(
                f"{sheet.source}: the @ in {column!r} is kept for features. Rename it."
            )
    numbers = cells.numbers(sheet, numeric)
    for column in numbers.columns.intersection(NEVER_NEGATIVE):
        sheet.refuse(column, numbers[column] < 0, "is negative")
    return numbers


def _holds_numbers(text: pd.Series) -> bool:
    """A column of clock times or dates starts with digits too, but is no load."""
    return cells.is_numeric(text.mask(text.str.contains(r"\d:\d\d|\d[/-]\d+[/-]\d"), "text"))
