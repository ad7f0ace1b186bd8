"""A workspace's records and folds on disk."""

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from matchfit.data.records import Layout, Records
from matchfit.splits import Fold
from matchfit_flows.files import read_json, write_json, write_table
from matchfit_flows.workspace import Workspace

PARTS = ("fit", "validation", "test")


def write_records(workspace: Workspace, records: Records) -> None:
    write_table(workspace.work / "records/predictors.parquet", records.X)
    write_table(workspace.work / "records/keys.parquet", records.keys)
    write_json(workspace.work / "records/layout.json", records.layout)


def read_records(workspace: Workspace) -> Records:
    return Records(
        pd.read_parquet(workspace.work / "records/predictors.parquet"),
        pd.read_parquet(workspace.work / "records/keys.parquet"),
        TypeAdapter(Layout).validate_python(read_json(workspace.work / "records/layout.json")),
    )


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
