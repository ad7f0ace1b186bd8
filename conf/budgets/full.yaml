# The paper's counts, with the network swept too. Meant for a GPU.
study: {budget: full}
training: {seeds: [0, 1, 2, 3, 4], inner_folds: 5}
candidates:
  ganformer:
    settings: {max_epochs: 100, patience: 12}
    trials: 20
    search:
      learning_rate: {low: 0.0001, high: 0.003, log: true}
      batch_size: {choices: [32, 64, 128]}
      d_model: {choices: [32, 64, 128]}
      n_layers: {low: 1, high: 3}
      n_heads: {choices: [2, 4, 8]}
      dropout: {low: 0, high: 0.3}
  svm: {trials: 40}
  dhnn: {trials: 40}
  logistic: {permutations: 999}
  lightgbm: {trials: 40}
evaluation: {permutations: 9999}
