name: leaderboard-families
description: The leaderboard's suite beyond the linear model. Changing a design starts its history afresh.
seed: 1
replications: 100

designs:
  - name: logistic
    n: 150
    d: 1000
    predictors: {kind: autoregressive, rho: 0.5}
    coefficients: {kind: fixed, values: [2, 0, -2, 0, 2]}
    response: {kind: binomial, prevalence: 0.3}
  - name: Cox
    n: 100
    d: 1000
    predictors: {kind: equicorrelated, rho: 0.5}
    coefficients: {kind: fixed, values: [1.5, -1.5, 1.5]}
    response: {kind: cox, censoring: 0.3, interval: 0.01}

screeners:
  - omp
  - forward
  - swap
  - lasso
  - scad
  - one_step
  - {method: sis, then: scad, label: sis-scad}
  - sis
