description: The screeners that take every family, with their defaults, on binary, count, survival and class responses.
replications: 100

designs:
  - &base
    name: balanced
    n: 200
    d: 1000
    coefficients: {kind: random_positions, size: 4, value: 1.5, random_signs: true}
    response: binomial
  - {<<: *base, name: 10% cases, coefficients: {kind: fixed, values: [3, -3, 3]}, response: {kind: binomial, prevalence: 0.1}}
  - &hidden
    <<: *base
    name: hidden, binary
    predictors: hidden_variable
    coefficients: {kind: fixed, values: [4, 4, 4, -8.48528137423857]}
  - &counts
    <<: *base
    name: counts
    coefficients: {kind: random_positions, size: 4, value: 0.4, random_signs: true}
    response: {kind: poisson, mean: 2}
  - {<<: *counts, name: overdispersed, response: {kind: negative_binomial, mean: 8, dispersion: 0.5}}
  - name: survival
    n: 200
    d: 1000
    predictors: {kind: autoregressive, rho: 0.7}
    coefficients: {kind: fixed, values: [1, 0, 0, -1, 0, 0, 1]}
    response: {kind: cox, censoring: 0.5}
  - {<<: *hidden, name: "hidden, survival", response: {kind: cox, censoring: 0.3}}
  - {<<: *base, name: four classes, response: {kind: multinomial, classes: 4}, coefficients: {kind: fixed, values: [2, 2, 2, 2]}}

screeners:
  - omp
  - forward
  - swap
  - lasso
  - one_step
  - {method: sis, then: swap, label: sis-swap}
  - {method: isis, then: swap, label: isis-swap}
  - sis
  - isis
  - tournament
