designs:
  - name: AR
    d: 1000
    predictors: {kind: autoregressive}
    coefficients: {kind: fixed, values: [3, 0, 0, -2, 0, 0, 2]}
    noise: {sigma: 2}
    grid: {n: [40, 60, 100], predictors.rho: [0, 0.5, 0.8]}

screeners:
  - {method: omp, label: OMP}
  - {method: lasso, label: Lasso}
  - {method: sis, label: SIS}
  - {method: isis, label: ISIS}

report:
  tables: [{name: main, columns: [n, predictors.rho], metrics: [coverage, model_size]}]
  figures: [{name: power, metric: coverage, x: n, panels: predictors.rho}]
