description: >
  The study of Hastie, Tibshirani and Tibshirani 2020, with every method tuned on a validation sample of n, and swap
  standing in for best subset. They found that the lasso predicts better at low signal-to-noise ratios, forward
  selection and best subset at high ones, and the relaxed lasso about as well as the better of them throughout.
replications: 20

designs:
  - &sweep
    name: n 500, d 100
    n: 500
    d: 100
    predictors: {kind: autoregressive}
    coefficients: {kind: equally_spaced, size: 5}
    grid:
      predictors.rho: [0, 0.35, 0.7]
      noise.snr: [0.05, 0.0851, 0.145, 0.247, 0.42, 0.715, 1.22, 2.07, 3.52, 6]
  - {<<: *sweep, name: "n 50, d 1000", n: 50, d: 1000}
  - {<<: *sweep, name: "n 100, d 1000", n: 100, d: 1000, coefficients: {kind: equally_spaced, size: 10}}

screeners:
  - {method: lasso, criterion: validation}
  - {method: lasso, relaxed: true, criterion: validation, label: relaxed lasso}
  - {method: forward, criterion: validation, max_size: 50}
  - {method: swap, criterion: validation, max_size: 50}
  - oracle

report:
  rank_by: relative_test_error
