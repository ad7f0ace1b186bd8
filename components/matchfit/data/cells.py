"""Cells of text to numbers, categories, names and times. What is ambiguous is refused."""

import numpy as np
import pandas as pd

from matchfit.data.sheet import Sheet

BLANKS = ["", "na", "n/a", "#n/a", "nan", "null", "-", "\N{EN DASH}", "\N{EM DASH}"]
GROUPING = "[ '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}]"
POINT = r"[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?"  # 1,234.5
COMMA = r"[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)(e[+-]?\d+)?"  # 1.234,5
DAY_AND_MONTH = r"^(\d{1,2})[./-](\d{1,2})[./-]\d{2}"
TIME_OF_DAY = r"[T ,]+\d{1,2}:\d\d.*$"
LARGEST = 1e15  # Products of two such values still fit a float32.


def categories(text: pd.Series) -> pd.Series:
    """One spelling per category: 'Soccer' is 'soccer', and '2.0' is '2'."""
    text = folded(text).str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
    return text.mask(text.isin(BLANKS))


def names(text: pd.Series) -> pd.Series:
    """Names as first written. 'ann' is 'Ann': as two athletes she would straddle a split."""
    return text.groupby(folded(text)).transform("first").mask(text == "")


def is_numeric(text: pd.Series) -> bool:
    """Whether most filled cells start like a number, so that the others are mistakes."""
    filled = text[~text.str.lower().isin(BLANKS)]
    return filled.empty or bool(filled.str.match("[+\N{MINUS SIGN}-]?[.,]?[0-9]").mean() > 0.5)


def numbers(sheet: Sheet, columns: list[str], remedy: str = "Correct it") -> pd.DataFrame:
    """Floats, with blanks as NaN. The file's other cells settle what '1,234' and '1.234' mean."""
    texts = {column: _plain(sheet.cells[column]) for column in columns}
    reads = {c: (t.str.fullmatch(POINT), t.str.fullmatch(COMMA)) for c, t in texts.items()}
    uses_point = any((point & ~comma).any() for point, comma in reads.values())
    uses_comma = any((comma & ~point).any() for point, comma in reads.values())

    values = {}
    for column, text in texts.items():
        point, comma = reads[column]
        blank = text.isin(BLANKS)
        sheet.refuse(
            column,
            ~(point | comma | blank),
            f"is not a number. {remedy}",
        )
        if uses_point == uses_comma:
            sheet.refuse(
                column,
                point & comma & text.str.contains("[.,]" if uses_comma else ","),
                "could hold decimals or thousands. Save the file with one decimal mark and no "
                "thousands separator",
            )
        swapped = text.str.replace(".", "").str.replace(",", ".")
        text = text.str.replace(",", "").mask(comma & (uses_comma | ~point), swapped)
        values[column] = text.mask(blank).astype("float64")
        sheet.refuse(column, values[column].abs() > LARGEST, "is too large to be a measurement")
    return pd.DataFrame(values, index=sheet.cells.index)


def times(sheet: Sheet, column: str, date_order: str | None, remedy: str) -> pd.Series:
    """Session numbers as floats, or dates as timestamps (in UTC, where a zone is given)."""
    text = sheet.cells[column]
    filled = text[~text.str.lower().isin(BLANKS)]
    if filled.empty or (
        _plain(filled).str.fullmatch(f"({POINT})|({COMMA})").mean() > 0.5
        and not filled.str.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d").all()
    ):
        return numbers(sheet, [column])[column]
    return _timestamps(sheet, column, text, date_order or shown_order(text), remedy)


def days(sheet: Sheet, column: str, date_order: str | None, remedy: str) -> pd.Series:
    """Calendar days as written: a time of day and its zone are dropped, and never move the day."""
    text = sheet.cells[column].str.replace(TIME_OF_DAY, "", regex=True)
    serial = pd.to_numeric(text.str.extract(r"^([2-7]\d{4})([.,]\d+)?$")[0])  # of a spreadsheet
    dates = _timestamps(sheet, column, text.mask(serial.notna(), ""), date_order, remedy)
    dates = dates.fillna(pd.Timestamp("1899-12-30") + pd.to_timedelta(serial, unit="D"))
    return dates.astype("datetime64[us]").dt.normalize()


def shown_order(text: pd.Series) -> str | None:
    """Whether days or months come first, if some date shows it."""
    first, second = _day_and_month(text)
    return "dmy" if (first > 12).any() else "mdy" if (second > 12).any() else None


def _day_and_month(text: pd.Series) -> tuple[pd.Series, pd.Series]:
    parts = text.str.extract(DAY_AND_MONTH).astype("float64")
    return parts[0], parts[1]


def _timestamps(
    sheet: Sheet, column: str, text: pd.Series, date_order: str | None, remedy: str
) -> pd.Series:
    blank = text.str.lower().isin(BLANKS)
    first, second = _day_and_month(text)
    if date_order is None:
        unsettled = first.notna() & (first != second)
        sheet.refuse(column, unsettled, f"could be day first or month first. {remedy}")
    month = second if date_order == "dmy" else first
    sheet.refuse(column, month > 12, "has day and month in another order than the other dates")
    # Year-first dates are parsed apart: `dayfirst` would swap their day and month too.
    dates = pd.concat(
        pd.to_datetime(part, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        for part, day_first in [
            (text[first.notna()], date_order == "dmy"),
            (text[first.isna()], False),
        ]
    ).reindex(text.index)
    dates = dates.dt.tz_localize(None).astype("datetime64[us]").mask(blank)
    dated = (text.str.count(r"\d+|[A-Za-z]{3,}") >= 3) | text.str.fullmatch(r"\d{8}")
    sheet.refuse(column, (dates.isna() | ~dated) & ~blank, "is not a date")
    return dates


def elapsed(time: pd.Series) -> np.ndarray:
    """Time as floats: sessions as they are, dates in days."""
    if pd.api.types.is_datetime64_any_dtype(time):
        time = (time - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return time.to_numpy("float64")


def folded(text: pd.Series) -> pd.Series:
    """Without the differences of case, spacing and typography."""
    text = text.str.normalize("NFKC").str.casefold().str.replace(r"\s+", " ", regex=True)
    return text.str.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").str.replace("\N{EN DASH}", "-")


def _plain(text: pd.Series) -> pd.Series:
    text = text.str.lower().str.replace("\N{MINUS SIGN}", "-")
    return text.str.replace(rf"{GROUPING}(\d\d\d)", r"\1", regex=True)
