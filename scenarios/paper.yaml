description: The three designs of the OMP screening paper, with its rivals and the one-step estimators.
seed: 1
replications: 100

designs:
  - name: IP
    n: 100
    d: 5000
    coefficients: {kind: fan_lv, size: 8}
    published:
      source: &table The OMP screening paper, Table 1
      replications: 100
      OMP: {coverage: 100, correct_zeros: 99.9, incorrect_zeros: 1.6, correctly_fitted: 94, model_size: 7.94}
      note: >
        The printed row contradicts itself. With 100% coverage no true variable is ever left out, so the
        incorrect zeros must be 0, not 1.6, and the mean size must be at least 8, not 7.94.

  - name: AC
    n: 100
    d: 5000
    predictors: {kind: autoregressive, rho: 0.5}
    coefficients: {kind: fixed, values: [3, 0, 0, 1.5, 0, 0, 2]}
    published:
      source: *table
      replications: 100
      OMP: {coverage: 100, correct_zeros: 100, incorrect_zeros: 0, correctly_fitted: 100, model_size: 3}

  - name: GV
    n: 100
    d: 5000
    predictors: {kind: blocks, sizes: [3, 5], rho: [0.15, 0.95]}
    coefficients: {kind: fixed, values: [3, 1.5, 2]}
    published:
      source: *table
      replications: 100
      OMP: {coverage: 96, correct_zeros: 95.9, incorrect_zeros: 2, correctly_fitted: 34, model_size: 3.84}
      note: >
        The printed row contradicts itself. Correct zeros of 95.9% mean about 205 false positives among the
        4,997 null variables, which cannot go with a mean model size of 3.84.

screeners:
  # The paper suggests the first n/2 steps. Over all n, EBIC always takes the saturated model.
  - {method: omp, max_size: 50, label: OMP}
  - {method: forward, label: FR}
  - {method: sis, label: SIS}
  - {method: sis, then: scad, label: SIS-SCAD}
  - {method: isis, label: ISIS}
  - {method: isis, then: scad, label: ISIS-SCAD}
  # These are compared as estimators, so their coefficients are their own.
  - {method: one_step, penalty: lasso, refit: false, label: one-step Lasso}
  - {method: one_step, penalty: scad, refit: false, label: one-step SCAD}
  - {method: one_step, penalty: mcp, refit: false, label: one-step MCP}
