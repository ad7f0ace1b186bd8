# The footprint paper's study: five feature sets by eight classifiers, in the paper's order.
quick:
  study: {preset: paper-footprint, budget: quick, protocol: paper}
  data:
    kind: club
    simulation:
    columns:
    indicators:
    club:
      # As in the paper: 23 outfield players, and nine injuries in ten in matches.
      simulation: {athletes: 25, days: 330, variables: 73, injuries_a_year: 3, match_hazard: 40}
      absences_as_zero: true
      windows: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28]
      features: [day, uncoupled, coupled, ewma, footprint, noise]
      target: {kind: next_match, non_contact: true, tissues: [muscle]}
      exclude_positions: [goalkeeper, gk, keeper]
      back_after: 7
      least_injuries: 15
  history: {differences: [], sums: [], injury_flags: 0}
  split: {by: time, folds: 1, test_share: 0.2, halves: 10}
  training: {metric: roc_auc, paper_order: true}
  candidates!:
    day: &set
      features: [day]
      outliers: 0.2
      balance: smote
      pca: 0.95
      variants: &eight
        lda: {model: lda}
        logistic: {model: logistic, settings: {C: 1}}
        naive_bayes: {model: naive_bayes}
        knn: {model: knn}
        svm: {model: svm}
        cart: {model: cart}
        random_forest: {model: random_forest}
        mlp: {model: mlp}
    uncoupled: {<<: *set, features: [uncoupled]}
    coupled: {<<: *set, features: [coupled]}
    ewma: {<<: *set, features: [ewma]}
    footprint:
      <<: *set
      features: [footprint]
      variants: {<<: *eight, svm: {model: svm, permutations: 99, bias_variance: 200}}
    noise: {<<: *set, features: [noise], variants: {svm: {model: svm, permutations: 99}}}
    base_rate: {model: base_rate, balance: none, features: [day]}
  evaluation: {bootstraps: 200, permutations: 99, threshold: 0.5}

full:
  study: {budget: full}
  candidates:
    footprint: {variants: {svm: {permutations: 1000}}}
    noise: {variants: {svm: {permutations: 1000}}}
  evaluation: {bootstraps: 2000, permutations: 999}
