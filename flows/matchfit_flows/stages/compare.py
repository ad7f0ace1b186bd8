"""Judge the listed candidates from their stored predictions, and choose one."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from matchfit.evaluation.bootstrap import Resamples
from matchfit.evaluation.comparison import (
    TABLE_METRICS,
    choose,
    headline_metrics,
    judge,
    main_pairs,
    paired_comparisons,
)
from matchfit.evaluation.metrics import as_loss
from matchfit_flows.dataset import read_folds, read_records
from matchfit_flows.files import read_json, write_json
from matchfit_flows.progress import track
from matchfit_flows.workspace import Workspace

SUMMARY = ("roc_auc", "average_precision", "log_loss", "accuracy")


def run(workspace: Workspace) -> None:
    params = workspace.params
    candidates, metric, evaluation = params.candidates, params.training.metric, params.evaluation
    records = read_records(workspace)
    resamples = Resamples.draw(records.keys, evaluation.bootstraps, evaluation.seed)
    fits = {name: read_json(workspace.fits(name)) for name in candidates}
    # Threads suffice: the work is in NumPy.
    judged = Parallel(workspace.jobs, prefer="threads", return_as="generator")(
        delayed(judge)(
            pd.read_parquet(workspace.predictions(name)),
            fits[name]["null_losses"],
            records.keys,
            resamples,
            metric,
            evaluation,
        )
        for name in candidates
    )
    judgements = dict(zip(candidates, track(judged, len(candidates), "compare"), strict=True))

    chosen = choose({name: judgements[name] for name in params.contenders})
    sizes = [(len(f.test), len(f.fit) + len(f.validation)) for f in read_folds(workspace, records)]
    test_to_train = float(np.divide(*np.sum(sizes, axis=0)))
    headlines = headline_metrics(metric, records.n_classes)

    metrics = {name: judgement.intervals() for name, judgement in judgements.items()}
    write_json(workspace.results / "metrics.json", metrics)
    write_json(
        workspace.results / "summary.json",
        {name: {m: values[m]["value"] for m in SUMMARY} for name, values in metrics.items()},
    )
    write_json(
        workspace.results / "comparison.json",
        {
            "chosen": chosen,
            "metric": metric,
            "headlines": headlines,
            "resampled": resamples.method,
            "candidates": {
                name: {"validation": as_loss(metric, j.validation_loss), **j.details()}
                for name, j in judgements.items()
            },
            "pairs": paired_comparisons(
                judgements, main_pairs(params, chosen), headlines, test_to_train
            ),
            "tables": [
                paired_comparisons(
                    judgements,
                    [(name, table.candidates[0]) for name in table.candidates[1:]],
                    TABLE_METRICS,
                    test_to_train if table.p_values else None,
                )
                for table in evaluation.tables
            ],
        },
    )
    # All that `finalize` needs, so that it reruns only when the choice itself changes.
    recipe = candidates[chosen].model_dump(exclude={"permutations", "inspect", "n_seeds"})
    ctgan = params.ctgan if candidates[chosen].balance == "ctgan" else None
    write_json(
        workspace.work / "choice.json",
        {"name": chosen, "candidate": recipe, "ctgan": ctgan, "code": fits[chosen]["code"]},
    )
