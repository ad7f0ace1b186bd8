"""A delimited file as people save it, read into cells of text that remember their line."""

import csv
import io
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from charset_normalizer import from_bytes

from matchfit.errors import InputError, suggest
from matchfit.strict import column_key

MAX_BYTES = 100 * 2**20
MAX_COLUMNS = 500
SEPARATORS = ",;\t|"
TITLE_LINES = 30


@dataclass(frozen=True)
class Sheet:
    """Stripped text under normalised column names. The index is the line in the file."""

    source: str
    cells: pd.DataFrame
    headers: dict[str, str]  # each column's name as written
    unit: str  # what the index counts

    @staticmethod
    def from_frame(frame: pd.DataFrame, source: str) -> "Sheet":
        cells = frame.astype("str").fillna("").reset_index(drop=True)
        return _tidy(source, cells, [str(name) for name in frame], unit="row")

    def require(self, columns: Collection[str], advice: str) -> None:
        if missing := [column for column in columns if column not in self.cells]:
            raise InputError(
                f"{self.source} has no column {', '.join(map(repr, missing))}. {advice} "
                + suggest(missing[0], self.cells.columns)
            )

    def refuse(self, column: str, bad: pd.Series, cause: str) -> None:
        """Raise at the first cell of `column` that `bad` marks."""
        if lines := bad.index[bad].tolist():
            value = self.cells.at[lines[0], column]
            shown = repr(value[:60]) if value else "a blank cell"
            more = f" The same goes for {len(lines) - 1} more." if len(lines) > 1 else ""
            raise InputError(
                f"{self.source}, {self.unit} {lines[0]}, column {column!r}: {shown} {cause}.{more}"
            )


def check_file(path: Path) -> None:
    """Refuse a file that is absent, empty or too large, without reading it."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give the path of a CSV file.")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"{path} is empty. It needs a header line and rows.")
    if size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB.")


def read_sheet(path: Path, expected: Collection[str], empty_ok: bool = False) -> Sheet:
    """Read the table whose header holds the most of the `expected` column names."""
    check_file(path)
    readings = from_bytes(
        path.read_bytes(), threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]
    )
    decoded = max(readings, key=lambda reading: reading.encoding == "utf_8", default=None)
    if decoded is None:
        raise InputError(f"{path} is not a text file. Save it as CSV, in UTF-8.")
    lines = io.StringIO(str(decoded), newline="").readlines()
    if not any(line.strip() for line in lines):
        raise InputError(f"{path} is empty. It needs a header line and rows.")

    rows: dict[int, list[str]] = {}
    line = 1
    try:
        start, separator = _find_header(lines, set(expected))
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
        line = start + 1
        for row in reader:
            if "".join(row).strip():
                rows[line] = row
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}. Is a quote left open?") from None

    header = rows.pop(start + 1, [])
    width = max((i + 1 for i, name in enumerate(header) if name.strip()), default=0)
    if width > MAX_COLUMNS:
        raise InputError(f"{path} has {width} columns; the limit is {MAX_COLUMNS}.")
    body = {}
    for line, row in rows.items():
        if row == header or (len(row) < width and row[0].startswith("#")):
            continue
        if len(row) < width or "".join(row[width:]).strip():
            raise InputError(
                f"{path}, line {line}: the header has {width} cells and this line has {len(row)}. "
                "Remove it if it is not a record; else look for a lost or stray separator."
            )
        body[line] = row[:width]
    if not body and not empty_ok:
        raise InputError(f"{path} has a header but no rows.")
    cells = pd.DataFrame(list(body.values()), list(body), range(width), dtype="str")
    return _tidy(str(path), cells, header[:width], unit="line")


def _find_header(lines: list[str], expected: set[str]) -> tuple[int, str]:
    def likeness(place: tuple[int, str]) -> tuple[int, int]:
        names = next(csv.reader([lines[place[0]]], delimiter=place[1], skipinitialspace=True), [])
        return len(expected & set(map(column_key, names))), sum(bool(n.strip()) for n in names)

    places = [(i, s) for i in range(min(len(lines), TITLE_LINES)) for s in SEPARATORS]
    return max(places, key=likeness)


def _tidy(source: str, cells: pd.DataFrame, header: list[str], unit: str) -> Sheet:
    names = pd.Index(_as_meant(pd.Series(header, dtype="str")).map(column_key), dtype="str")
    # A nameless column is a row number or a margin, never a predictor.
    named = (names != "") & ~names.str.startswith("unnamed:")
    if len(twice := names[named & names.duplicated()]):
        raise InputError(f"{source} has two columns named {twice[0]!r}. Rename or remove one.")
    cells = cells.set_axis(names, axis=1).loc[:, named]
    cells = pd.DataFrame({name: _as_meant(cells[name]) for name in cells}, index=cells.index)
    return Sheet(source, cells, dict(zip(names, header, strict=True)), unit)


def _as_meant(text: pd.Series) -> pd.Series:
    """Without outer spaces, or the ' that keeps a spreadsheet from running a text."""
    return text.str.strip().str.replace(r"^'([=+@-])", r"\1", regex=True)
