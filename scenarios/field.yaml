description: Every built-in screener, with its defaults, on a spread of designs.
replications: 200

designs:
  - &base
    name: independent
    n: 100
    d: 1000
    coefficients: {kind: random_positions, size: 5, random_signs: true}
    noise: {snr: 3}
  - {<<: *base, name: weak signal, noise: {snr: 1}, coefficients: {kind: random_positions, size: 3}}
  - {<<: *base, name: many variables, noise: {snr: 20}, coefficients: {kind: fan_lv, size: 14}}
  - name: neighbours
    n: 100
    d: 1000
    predictors: {kind: autoregressive, rho: 0.8}
    coefficients: {kind: fixed, values: [3, 0, 0, -2, 0, 0, 2, 0, 1.5]}
    noise: {sigma: 1.5}
  - {<<: *base, name: equicorrelated, predictors: {kind: equicorrelated, rho: 0.6}, noise: {sigma: 0.8}}
  - {<<: *base, name: factors, predictors: {kind: factor, factors: 3, share: 0.7}, noise: {sigma: 0.7}}
  - name: hidden variable
    n: 100
    d: 1000
    predictors: {kind: hidden_variable, rho: 0.5}
    coefficients: {kind: fixed, values: [5, 5, 5, -10.606601717798213]}
  - {<<: *base, name: genotypes, predictors: {kind: genotypes, maf: [0.2, 0.5], linkage: 0.7}, noise: {snr: 4}}
  - name: Cauchy noise
    n: 100
    d: 1000
    coefficients: {kind: fixed, values: [2, -2, 2]}
    noise: {kind: cauchy}
  - name: non-linear
    n: 200
    d: 1000
    coefficients: {kind: fixed, values: [1.5, 3, 2]}
    mean: {kind: additive, shapes: [square, sine, negative], weights: [1, 1, 2]}

screeners:
  - omp
  - forward
  - sequential_lasso
  - swap
  - lasso
  - scad
  - mcp
  - one_step
  - adaptive_lasso
  - elastic_net
  - stability
  - multi_split
  - {method: sis, then: scad, label: sis-scad}
  - {method: isis, then: scad, label: isis-scad}
  - {method: ridge_holp, then: scad, label: ridge_holp-scad}
  - sis
  - conditional_sis
  - isis
  - holp
  - ridge_holp
  - tournament
  - resampled_sis
  - dc_sis
  - kendall
  - sirs
  - qasis
  - random
