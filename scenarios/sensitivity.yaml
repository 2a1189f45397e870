description: How ISIS's coverage depends on the number of variables that it keeps, at three sizes of problem.
replications: 100

designs:
  - name: hidden
    predictors: {kind: hidden_variable, rho: 0.5}
    coefficients: {kind: fixed, values: [5, 5, 5, -10.6066]}
    cases: [{n: 50, d: 1000}, {n: 70, d: 2000}, {n: 100, d: 5000, replications: 50}]

screeners:
  - {method: isis, grid: {size: [n/(2 log n), n/log n, 2n/log n, n-1]}}
  - sis
  - oracle

report:
  coverage_at: [n/log n, n-1]
