# Everything that changes a result. Where things run is in conf/settings.yaml.
version: 3
study:
  preset: multimodal # Both only label the report; `matchfit init` applied their values below.
  budget: quick
  protocol: sound # `paper` marks a study that follows a paper's flattering steps.

data:
  kind: records # reads the simulation and columns below; club and indicators read their own sections
  file: # a file or, for a club, a folder in data/; leave blank to simulate
  simulation: {athletes: 60, sessions: 50, signal: 1.0, seed: 0}
  columns: # Any column not named as label, athlete, time or under ignore is a predictor.
    label: injury_occurred
    classes: # from healthy to injured; blank for whole numbers, no/yes or false/true
    athlete: athlete_id
    time: session_id # a session number or a date
    horizon: # how many days or rows the label looks ahead; 0 for the row's own outcome, as in the paper's data
    date_order: # dmy or mdy, if the file's dates leave it open
    categorical: [playing_surface] # Columns of text need not be listed.
    ignore: []
    missing: {} # numbers that stand for a blank, such as {sleep_quality: [999]}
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
  club:
    simulation: {clubs: 1, athletes: 40, days: 730, variables: 5, hazard: spike, signal: 1, frailty: 0.3, injuries_a_year: 2.5, missing: 0.03, seed: 0}
    variables: [] # the loads to use; blank for all
    load: # the one behind the ACWR rule; blank for srpe, player_load or distance
    aggregate: {} # how a load combines: sum, max or mean; by default the name decides
    windows: [1, 3, 7, 14, 28] # of the footprint, in days
    features: [footprint, coupled, uncoupled, ewma, monotony, acwr_zone, wellness, injuries,
      recent_load, usual_load, wellness_week, position]
    target:
      kind: onset # or severity (none, minor, major), or next_match
      horizon: 7 # days
      major_from: 8 # days lost
      non_contact: false # true leaves contact injuries out of the target
      tissues: [] # such as [muscle]; blank for all
      every_match: false # with next_match, true also labels a debut, and a match after a long break
      reported_within: # with next_match, if injuries are known only from the report before the club's next match: the most days to it
    exclude_positions: []
    back_at_next_session: false # true if your injury log has no return dates: a team session then ends an injury
    back_after: 0 # days after a return before an athlete's rows count again
    inactive_after: 14 # days without a load, after which they do not
    least_injuries: 20
  indicators:
    simulation: {athletes: 1000, cycles: 16, seed: 0}
    target: next # the next cycle's score; or same, which forecasts nothing
    athlete: athlete
    cycle: cycle # a number or a date
    date_order: # dmy or mdy, if the file's dates leave it open
    grades: {low: 0, fair: 6, high: 8} # the lowest score of each
    cutoffs: {} # for raw results, those that earn 6 and 10: {aet: [4800, 5600], s_tpr: [8, 5]}

history: # windows over each athlete's earlier rows, in sessions
  differences: [1, 2, 3, 4, 5, 6, 7]
  sums: [3, 7, 14]
  injury_flags: 14

split:
  by: athlete # or time, club, or random
  folds: 5 # With 1, test_share of the data is held out once.
  every: # With by: time and folds: 1, walks forward in blocks of so many days.
  repeats: # of the cross-validation; blank for up to 3 on a small table, and else 1
  test_share: 0.2
  validation_share: 0.2
  gap: 0 # sessions or days left out before each held-out block of time; for a club, at least the horizon
  seed: 0

ctgan: {max_steps: 300, patience: 3, n_seeds: 1} # once per fold, if a candidate uses it

training:
  seeds: [0]
  metric: log_loss # tunes, chooses and tests; or brier, roc_auc, average_precision
  inner_folds: 2
  threads: 1 # per fit

# balance is none, weights, smote or ctgan. The candidate that validates best is the final model.
candidates:
  ganformer:
    model: ganformer
    balance: none
    settings: {n_heads: 4, dropout: 0.1, n_factors: 4, sparsity: 0.01, learning_rate: 0.006, max_epochs: 20, patience: 4}
  ganformer_weights:
    model: ganformer
    balance: weights
    settings: {n_heads: 4, dropout: 0.1, n_factors: 4, sparsity: 0.01, learning_rate: 0.006, max_epochs: 12, patience: 4}
  ganformer_smote:
    model: ganformer
    balance: smote
    settings: {n_heads: 4, dropout: 0.1, n_factors: 4, sparsity: 0.01, learning_rate: 0.006, max_epochs: 6, patience: 4}
  ganformer_ctgan:
    model: ganformer
    balance: ctgan
    settings: {n_heads: 4, dropout: 0.1, n_factors: 4, sparsity: 0.01, learning_rate: 0.006, max_epochs: 6, patience: 4}
  svm:
    model: svm
    balance: none
    trials: 6
    search:
      C: {low: 0.3, high: 100, log: true}
      gamma: {low: 0.02, high: 1, log: true}
  dhnn:
    model: dhnn
    balance: none
    trials: 6
    search:
      width: {low: 2, high: 12}
      C: {low: 0.0001, high: 0.1, log: true}
      gain: {choices: [0, 0.01]}
  logistic:
    model: logistic
    balance: none
    trials: 6
    search:
      C: {low: 0.003, high: 3, log: true}
  logistic_row: # shows what history adds
    model: logistic
    balance: none
    drop: [history]
    settings: {C: 0.1}
    permutations: 99 # refits of the whole pipeline on shuffled labels
  lightgbm:
    model: lightgbm
    balance: none
    settings: {learning_rate: 0.1}
    trials: 6
    search:
      num_leaves: {low: 3, high: 24, log: true}
      min_child_samples: {low: 10, high: 200, log: true}
      feature_fraction: {low: 0.2, high: 0.8}
  base_rate:
    model: base_rate
    balance: none

evaluation:
  prefer: # a candidate that is chosen unless another leads it by a standard error on validation rows
  explain: [] # candidates to explain in the report, beside the chosen one
  bootstraps: 2000
  permutations: 999 # of held-out labels, for candidates without refits
  threshold: auto # the risk at which an athlete would be flagged; auto is 2.5 times the base rate's odds
  show: [] # columns of text whose values name nobody, and may stand in the model card
  known_beforehand: [] # predictors that are known before the outcome, however well they tell it
  seed: 0

# `matchfit predict` takes, among a level's actions, the least of
#   risk_weight * risk + change_weight * load^2 + cost_weight * cost.
# load, recovery and sleep are fractional changes; the last two are assumptions to set for your club.
advice:
  medium_from: auto # Flag from this risk, even where healthy is the likeliest class. auto follows the base rate.
  high_from: auto
  risk_weight: 1
  change_weight: 1
  cost_weight: 0.01
  actions:
    - {level: low, text: "keep the plan, with routine monitoring"}
    - {level: medium, load: -0.05, recovery: 0.05, cost: 1, text: "5% less load, a recovery session, closer monitoring"}
    - {level: medium, load: -0.1, recovery: 0.05, cost: 2, text: "10% less load, a recovery session, closer monitoring"}
    - {level: high, load: -0.2, recovery: 0.1, sleep: 0.05, cost: 3, text: "20% less load, more recovery, a sleep review, physiotherapy"}
    - {level: high, load: -0.3, recovery: 0.1, sleep: 0.05, cost: 4, text: "30% less load, more recovery, a sleep review, physiotherapy"}

briefing: # a club's morning page
  club: null # whose it is, if the sessions name several clubs
  most_discussed: 5
  alert_budget: 3 # the most athletes a day that a promoted model may put forward
  variables: [] # the loads to show and watch; blank for up to six of the usual ones
  speed_unit: null # km/h, mph or m/s; blank for the unit of the latest export
