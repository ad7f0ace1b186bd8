"""What an athlete's earlier rows say about a row."""

import numpy as np
import pandas as pd

from matchfit.data.records import Records


def history(records: Records, visible: np.ndarray | None = None) -> pd.DataFrame:
    """Counts of the athlete's labelled rows, and of injuries, strictly before each row.

    Only the rows at the `visible` positions are counted (default: all). Rows that share a time
    do not see each other, and a row without an athlete or a time has no history.
    """
    keys = records.keys
    counts = pd.DataFrame(0.0, index=keys.index, columns=["earlier_rows", "earlier_injuries"])
    if "athlete" not in keys or "time" not in keys:
        return counts
    seen = keys["y"].notna().to_numpy()
    if visible is not None:
        seen = seen & np.isin(np.arange(len(keys)), visible)
    counts["earlier_rows"] += seen
    counts["earlier_injuries"] += seen & (records.y == records.n_classes - 1)

    at_time = counts.groupby([keys["athlete"], keys["time"]]).sum()
    before = at_time.groupby(level="athlete").cumsum() - at_time
    return keys[["athlete", "time"]].join(before, on=["athlete", "time"])[counts.columns].fillna(0)
