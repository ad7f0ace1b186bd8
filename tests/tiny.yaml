# An overlay that runs every model and stage in about a minute.
study: {budget: tiny}
data:
  simulation: {athletes: 24, sessions: 25}
split: {folds: 3}
training: {inner_folds: 2}
candidates:
  ganformer:
    settings: {d_model: 8, n_heads: 2, n_layers: 1, max_epochs: 2}
  svm: {trials: 2}
  dhnn: {trials: 2}
  logistic: {permutations: 3}
  lightgbm: {trials: 2}
evaluation: {bootstraps: 200, permutations: 39}
