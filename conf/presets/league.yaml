# Several clubs in one study. Each is tested by a model that saw neither it nor any later day.
based_on: club
quick:
  study: {preset: league}
  data:
    club:
      simulation: {clubs: 6, athletes: 20, days: 600, variables: 3}
  split: {by: club, folds: 3, forward: true, every: null}
  candidates!:
    hazard:
      model: hazard
      balance: none
      features: [recent_load, usual_load, position, injuries, wellness_week]
      settings: {rising: [weekly7, weekly14, weekly28, surge, drop, injuries@rate, matches@played]}
    reference: # hazard without recent load, which shows what load adds
      model: hazard
      balance: none
      features: [usual_load, position, injuries, wellness_week]
      settings: {rising: [injuries@rate, matches@played]}
    ganformer:
      model: ganformer
      balance: none
      settings: {d_model: 16, dropout: 0.1, sparsity: 0.003, batch_size: 512, learning_rate: 0.004,
        max_epochs: 8, patience: 2}
    svm: {model: svm, balance: none, settings: {C: 0.1, gamma: 0.2}}
    dhnn: {model: dhnn, balance: none, settings: {width: 4, C: 0.001}}
    logistic: {model: logistic, balance: none, settings: {C: 0.003}}
    lightgbm:
      model: lightgbm
      balance: none
      settings: {num_leaves: 4, min_child_samples: 300, feature_fraction: 0.4, reg_lambda: 30}
    base_rate: {model: base_rate, balance: none, features: [acwr_zone]}
  evaluation: {prefer: hazard}

full:
  split: {folds: 5}
  candidates:
    ganformer:
      settings: {d_model: 32, dropout: 0.1, batch_size: 512, max_epochs: 50, patience: 6}
      trials: 10
      search:
        learning_rate: {low: 0.0003, high: 0.01, log: true}
        sparsity: {low: 0.0003, high: 0.03, log: true}
    svm:
      settings: {}
      trials: 20
      search:
        C: {low: 0.01, high: 3, log: true}
        gamma: {low: 0.03, high: 1, log: true}
    dhnn:
      settings: {}
      trials: 20
      search:
        width: {low: 3, high: 10}
        C: {low: 0.0001, high: 0.03, log: true}
    logistic:
      settings: {}
      trials: 10
      search:
        C: {low: 0.0001, high: 0.1, log: true}
    lightgbm:
      settings: {feature_fraction: 0.4, reg_lambda: 30}
      trials: 20
      search:
        num_leaves: {low: 2, high: 8}
        min_child_samples: {low: 100, high: 1000, log: true}
