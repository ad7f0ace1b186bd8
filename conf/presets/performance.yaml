# Each athlete's next-cycle score and grade, tested forward in time against "the same as last cycle".
# `quick` is laid over params.yaml, and `full` over both. A `key!` replaces its whole section.
quick:
  study: {preset: performance, budget: quick}
  data: {kind: indicators, simulation: null, columns: null, club: null}
  history: {differences: [], sums: [], injury_flags: 0}
  split: {by: time, folds: 1, test_share: 0.25, validation_share: 0.25}
  candidates!:
    ganformer:
      model: ganformer
      balance: none
      settings: {d_model: 16, dropout: 0.1, sparsity: 0, learning_rate: 0.004, max_epochs: 12, patience: 3}
    svm:
      model: svm
      balance: none
      trials: 5
      search:
        C: {low: 0.1, high: 30, log: true}
        gamma: {low: 0.02, high: 1, log: true}
    dhnn: &hopfield
      model: dhnn
      balance: none
      trials: 6
      search:
        width: {low: 4, high: 48, log: true}
        C: {low: 0.0001, high: 0.1, log: true}
    dhnn_no_threshold: {<<: *hopfield, settings: {gain: 0}}
    logistic:
      model: logistic
      balance: none
      trials: 5
      search:
        C: {low: 0.003, high: 3, log: true}
    lightgbm:
      model: lightgbm
      balance: none
      trials: 5
      search:
        num_leaves: {low: 2, high: 16, log: true}
        min_child_samples: {low: 10, high: 200, log: true}
    regression: {model: regression, balance: none, settings: {alpha: 10}, permutations: 99}
    persistence: {model: mean, balance: none, features: [marks]}
    base_rate: {model: base_rate, balance: none}
  evaluation:
    tables:
      - {title: The wavelet threshold, candidates: [dhnn, dhnn_no_threshold]}

full:
  study: {budget: full}
  split: {folds: 3}
  training: {seeds: [0, 1, 2, 3, 4]}
  candidates:
    ganformer:
      settings: {max_epochs: 100, patience: 12}
      trials: 20
      search:
        learning_rate: {low: 0.0003, high: 0.01, log: true}
        d_model: {choices: [16, 32, 64]}
        n_layers: {low: 1, high: 3}
    svm: {trials: 40}
    dhnn: {trials: 40}
    dhnn_no_threshold: {trials: 40}
    logistic: {trials: 20}
    lightgbm: {trials: 40}
    regression: {permutations: 999}
  evaluation: {permutations: 9999}
