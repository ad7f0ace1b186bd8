"""The target. Classes run from healthy to injured, so the last one is the injured class."""

import numpy as np
import pandas as pd

from matchfit.data import cells
from matchfit.data.diary import Diary
from matchfit.data.params import Columns, Target
from matchfit.data.sheet import Sheet
from matchfit.data.times import elapsed
from matchfit.errors import InputError

MAX_CLASSES = 10
SELF_ORDERED = (["no", "yes"], ["n", "y"], ["false", "true"])


def find_classes(sheet: Sheet, columns: Columns) -> list[str]:
    text = cells.categories(sheet.cells[columns.label])
    found = sorted(text.dropna().unique())
    place = f"{sheet.source}, column {columns.label!r}:"
    if len(found) < 2:
        holds = f"only one class, {found[0]!r}" if found else "only blanks"
        raise InputError(f"{place} the label has {holds}. A model needs at least two classes.")
    if columns.classes:
        classes = cells.categories(pd.Series(columns.classes, dtype="str")).tolist()
        for name in classes:
            if name not in found or classes.count(name) > 1:
                raise InputError(
                    f"{place} data.columns.classes must list each class of the file once, but "
                    f"lists {name!r}. The file has: {', '.join(found[:MAX_CLASSES])}."
                )
        return classes
    if len(found) > MAX_CLASSES:
        raise InputError(
            f"{place} the label has {len(found)} different values; the limit is {MAX_CLASSES} "
            "classes. Is data.columns.label the right column?"
        )
    if found in SELF_ORDERED:
        return found
    sheet.refuse(
        columns.label,
        text.notna() & ~text.str.fullmatch(r"-?\d+"),
        "is not a whole number. For classes with names, list them from healthy to injured in "
        "params.yaml, under data.columns.classes",
    )
    return sorted(found, key=int)


def encode(sheet: Sheet, label: str, classes: list[str]) -> pd.Series:
    """Each row's place among the classes: NaN for a blank, and -1 for an unknown class."""
    text = cells.categories(sheet.cells[label])
    codes = pd.Series(pd.Index(classes).get_indexer(text), index=text.index, dtype="float64")
    return codes.mask(text.isna())


def club_target(diary: Diary, target: Target) -> pd.DataFrame:
    """For each day, `y` and the first counted `injury` (or -1) of the horizon that follows it.

    A horizon that runs past the data or past the athlete's last day at the club is censored: its
    `y` is NaN, even where it already holds an onset.
    """
    counted = diary.injuries[diary.injuries["counted"]]
    following = np.searchsorted(counted["key"], diary.key, side="right")
    hit = np.r_[counted["key"], np.inf][following] - diary.key <= target.days
    y = hit.astype("float64")
    if target.kind == "severity":
        y += hit & (np.r_[counted["days_out"], 0][following] >= target.major_from)
    y[~np.isin(diary.key + target.reach, diary.key[diary.days["present"]])] = np.nan
    injury = np.where(hit, np.r_[counted.index, -1][following], -1)
    return pd.DataFrame({"y": y, "injury": injury}, index=diary.days.index)


def plays_tomorrow(diary: Diary) -> np.ndarray:
    return np.isin(diary.key + 1, diary.key[diary.days["played"]])


def next_scores(marks: pd.DataFrame) -> tuple[pd.Series, float]:
    """The score of each athlete's next cycle, and the longest wait for one.

    After a wait of more than one and a half times the usual one, a cycle was missed.
    """
    ordered = marks.assign(time=elapsed(marks["time"])).sort_values("time")
    following = ordered.groupby("athlete")[["time", "score"]].shift(-1)
    wait = following["time"] - ordered["time"]
    in_time = wait <= 1.5 * wait.median()
    return following["score"].where(in_time), float(np.nan_to_num(wait[in_time].max()))
