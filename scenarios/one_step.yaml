description: >
  One-step estimators from marginal estimates, by penalty and tuning rule. Under partial orthogonality the true
  and the null variables lie in independent blocks. These designs are this project's own.
replications: 100

designs:
  - name: partial orthogonality
    n: 100
    d: 1000
    predictors: {kind: blocks, sizes: [5, 995], rho: 0.5}
    coefficients: &coefficients {kind: fixed, values: [3, 1.5, 2, 1, -1]}
  - name: no orthogonality
    n: 100
    d: 1000
    predictors: {kind: equicorrelated, rho: 0.5}
    coefficients: *coefficients

screeners:  # the errors are those of the estimators themselves, as they are by default under cv
  - {method: one_step, penalty: lasso, refit: false, label: lasso EBIC}
  - {method: one_step, penalty: scad, refit: false, label: SCAD EBIC}
  - {method: one_step, penalty: mcp, refit: false, label: MCP EBIC}
  - {method: one_step, penalty: bridge, refit: false, label: bridge EBIC}
  - {method: one_step, penalty: lasso, criterion: bic, refit: false, label: lasso BIC}
  - {method: one_step, penalty: scad, criterion: bic, refit: false, label: SCAD BIC}
  - {method: one_step, penalty: mcp, criterion: bic, refit: false, label: MCP BIC}
  - {method: one_step, penalty: bridge, criterion: bic, refit: false, label: bridge BIC}
  - {method: one_step, penalty: lasso, criterion: cv, label: lasso CV}
  - {method: one_step, penalty: scad, criterion: cv, label: SCAD CV}
  - {method: one_step, penalty: mcp, criterion: cv, label: MCP CV}
  - {method: one_step, penalty: bridge, criterion: cv, label: bridge CV}
