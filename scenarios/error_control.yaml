description: >-
  How often multi_split selects a false column, and how often it misses a true one, in each family.
  Neighbouring columns are correlated, and in half of the cells the samples come in groups of four.
replications: 200

designs:
  - &base
    name: no signal
    n: 200
    d: 500
    predictors: {kind: autoregressive, rho: 0.7}
    coefficients: none
    grid:
      response: [gaussian, binomial, poisson, negative_binomial, {kind: cox, censoring: 0.3}, multinomial]
      groups: [null, {size: 4, sd: 1, share: 0.5}]
  - <<: *base
    name: signal
    coefficients: {kind: fixed, values: [1, -1, 1], positions: [100, 250, 400]}

screeners: [multi_split]
