# The only definition of the stage graph: `dvc repro` and `matchfit run` both follow it.
# work/code holds hashes of the installed code, so that a stage reruns when its code changes.
stages:
  fingerprint:
    cmd: matchfit stage fingerprint
    always_changed: true
    outs: [work/code]

  ingest:
    cmd: matchfit stage ingest
    deps: [data, work/code/ingest]
    params: [data]
    outs: [work/records]

  split:
    cmd: matchfit stage split
    deps: [work/records, work/code/split]
    params: [split]
    outs: [work/folds.parquet]

  train:
    foreach: ${candidates}
    do:
      cmd: matchfit stage train ${key}
      deps:
        - work/records
        - work/folds.parquet
        - work/code/train/${key}
      params:
        - split
        - training
        - candidates.${key}
      outs:
        - results/predictions/${key}.parquet
        - work/fits/${key}.json

  compare:
    cmd: matchfit stage compare
    deps: [work/records, work/folds.parquet, results/predictions, work/fits, work/code/compare]
    params: [candidates, training.metric, evaluation]
    outs: [results/metrics.json, results/comparison.json, work/choice.json]
    metrics: [results/summary.json]

  finalize:
    cmd: matchfit stage finalize
    deps: [work/records, work/choice.json, work/code/finalize]
    params: [split, training]
    outs: [results/model]

  report:
    cmd: matchfit stage report
    deps:
      - work/records
      - results/predictions
      - work/fits
      - results/metrics.json
      - results/comparison.json
      - work/code/report
    params: [study, data, split, training, candidates, evaluation]
    outs: [results/report.html, results/plots]

  publish:
    cmd: matchfit stage publish
    always_changed: true
    deps: [results/model, results/report.html, results/plots]

plots:
  - results/plots
