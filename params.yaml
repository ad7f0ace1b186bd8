# Everything that changes a result. Where things run is in conf/settings.yaml.
study:
  preset: multimodal # Both only label the report; `matchfit init` applied their values below.
  budget: quick

data:
  file: # a file in data/; leave blank to simulate
  simulation: {athletes: 60, sessions: 50, signal: 1.0, seed: 0}
  columns: # Any column not named as label, athlete, time or under ignore is a predictor.
    label: injury_occurred
    classes: # from healthy to injured; blank for whole numbers, no/yes or false/true
    athlete: athlete_id
    time: session_id # a session number or a date
    date_order: # dmy or mdy, if the file's dates leave it open
    categorical: [playing_surface] # Columns of text need not be listed.
    ignore: []
    roles: # for the five indicators; leave blank any that you lack
      sleep: sleep_quality
      recovery: recovery_score
      load: training_load
      duration: training_duration
      age: age
    limits: # what is physically possible, as [lowest, highest]; values beyond are moved to it
      heart_rate: [20, 250]
      training_duration: [0, 1440]
      training_load: [0, null]

split:
  by: athlete # or time, or random
  folds: 5 # With 1, test_share of the data is held out once.
  test_share: 0.2
  validation_share: 0.2
  gap: 0 # sessions or days left out before each held-out block of time
  seed: 0

training:
  seeds: [0]
  metric: log_loss # tunes, chooses and tests; or brier, roc_auc, average_precision
  inner_folds: 3
  threads: 1 # per fit

candidates:
  ganformer:
    model: ganformer
    settings: {batch_size: 128, learning_rate: 0.001, max_epochs: 12, patience: 3}
  svm:
    model: svm
    trials: 8
    search:
      C: {low: 0.1, high: 30, log: true}
      gamma: {low: 0.02, high: 2, log: true}
  dhnn:
    model: dhnn
    trials: 8
    search:
      width: {low: 2, high: 12}
      C: {low: 0.001, high: 1, log: true}
      gain: {choices: [0, 0.01]}
  logistic:
    model: logistic
    settings: {C: 0.1}
    permutations: 99 # refits of the whole pipeline on shuffled labels
  lightgbm:
    model: lightgbm
    trials: 8
    search:
      num_leaves: {low: 3, high: 31, log: true}
      min_child_samples: {low: 10, high: 200, log: true}
      feature_fraction: {low: 0.4, high: 1}
  base_rate:
    model: base_rate

evaluation:
  bootstraps: 2000
  permutations: 999 # of held-out labels, for candidates without refits
  threshold: 0.2 # the risk at which an athlete would be flagged, for net benefit
  seed: 0
