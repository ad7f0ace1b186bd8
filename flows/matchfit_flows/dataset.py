"""A workspace's records and folds on disk."""

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from matchfit.data.diary import Diary
from matchfit.data.records import Layout, Records
from matchfit.splits import Fold
from matchfit_flows.files import read_json, write_json, write_table
from matchfit_flows.workspace import Workspace

PARTS = ("fit", "validation", "test")


def write_records(workspace: Workspace, records: Records) -> None:
    write_table(workspace.work / "records/predictors.parquet", records.X)
    write_table(workspace.work / "records/keys.parquet", records.keys)
    write_json(workspace.work / "records/layout.json", records.layout)
    if records.diary:
        write_table(workspace.work / "records/days.parquet", records.diary.days)
        write_table(workspace.work / "records/injuries.parquet", records.diary.injuries)


def read_records(workspace: Workspace) -> Records:
    def table(name: str) -> pd.DataFrame:
        return pd.read_parquet(workspace.work / f"records/{name}.parquet")

    layout = TypeAdapter(Layout).validate_python(read_json(workspace.work / "records/layout.json"))
    diary = Diary(table("days"), table("injuries")) if layout.club else None
    # Parquet gives a block per column, which makes wide tables slow.
    return Records(table("predictors").copy(), table("keys"), layout, diary)


def write_folds(workspace: Workspace, records: Records, folds: list[Fold]) -> None:
    table = pd.concat(
        pd.DataFrame({"fold": number, "part": part, "row": records.keys.index[getattr(fold, part)]})
        for number, fold in enumerate(folds)
        for part in PARTS
    )
    write_table(workspace.work / "folds.parquet", table.reset_index(drop=True))


def read_folds(workspace: Workspace, records: Records) -> list[Fold]:
    table = pd.read_parquet(workspace.work / "folds.parquet")
    table["position"] = records.keys.index.get_indexer(table["row"])
    return [
        Fold(*(np.asarray(fold.loc[fold["part"] == part, "position"]) for part in PARTS))
        for _, fold in table.groupby("fold")
    ]
