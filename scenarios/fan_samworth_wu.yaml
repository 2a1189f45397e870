description: >
  Fan, Samworth and Wu's logistic, Poisson and four-class designs. In L2, L3, P2 and P3 the fourth variable is in the
  model but has no marginal effect, and in M2 the fifth, so SIS cannot see them and ISIS can.

designs:
  - &logistic
    name: L1
    n: 400
    d: 1000
    coefficients: {kind: fixed, values: [1.2439, -1.3416, -1.35, -1.7971, -1.581, -1.5967]}
    response: binomial
    published:
      <<: &source
        source: Fan, Samworth and Wu 2009, Tables 1 and 3 to 8
        replications: 100
      SIS keeping 16: {coverage: 99}
  - <<: *logistic
    name: L2
    predictors: &hidden {kind: hidden_variable}
    coefficients: {kind: fixed, values: [4, 4, 4, -8.48528137423857]}  # the last is -6 sqrt(2)
    published: &only_isis {<<: *source, SIS keeping 16: {coverage: 0}, ISIS keeping 16: {coverage: 100}}
  - <<: *logistic
    name: L3
    predictors: &hidden_and_apart {kind: hidden_variable, apart: 4}
    coefficients: {kind: fixed, values: [4, 4, 4, -8.48528137423857, 1.3333333333333333]}
    published: *only_isis

  - &poisson
    name: P1
    n: 200
    d: 1000
    coefficients: {kind: fixed, values: [-0.5423, 0.5314, -0.5012, -0.485, -0.4133, 0.5234]}
    response: {kind: poisson, intercept: 5}
    published:
      <<: *source
      note: The paper's text keeps 37 variables, but its formula gives 18, and so do its figures.
      SIS keeping 18: {coverage: 76}
      ISIS keeping 18: {coverage: 100}
  - <<: *poisson
    name: P2
    predictors: *hidden
    coefficients: {kind: fixed, values: [0.6, 0.6, 0.6, -1.2727922061357855]}
    published: {<<: *source, ISIS keeping 18: {coverage: 100}}
  - <<: *poisson
    name: P3
    predictors: *hidden_and_apart
    coefficients: {kind: fixed, values: [0.6, 0.6, 0.6, -1.2727922061357855, 0.15]}
    published: {<<: *source, ISIS keeping 18: {coverage: 97}}

  # With u the uniform variables, the classes' log odds are 5 / sqrt(3) times u4 - u1, u1 - u2, u2 - u3 and u3 - u4.
  - &classes
    name: M1
    n: 400
    d: 1000
    predictors: masked_uniform
    coefficients: {kind: fixed, values: [&a 2.886751345948129, *a, *a, *a]}
    response: &four_classes
      kind: multinomial
      classes: 4
      contrasts: [[-1, 1, 0, 0], [0, -1, 1, 0], [0, 0, -1, 1], [1, 0, 0, -1], [-1, 1, -1, 1]]
    published:
      <<: &hinge
        <<: *source
        note: The paper screens these classes by a hinge loss, and we by the multinomial likelihood.
      SIS keeping 16: {coverage: 100}
      ISIS keeping 16: {coverage: 100}
  - <<: *classes
    name: M2
    predictors: {kind: masked_uniform, loading: 1.4142135623730951}
    coefficients: {kind: fixed, values: [*a, *a, *a, *a, 8.16496580927726]}  # the last undoes the loading
    published: {<<: *hinge, SIS keeping 16: {coverage: 10}, ISIS keeping 16: {coverage: 100}}

# The paper keeps n / (4 log n) variables, and n / (2 log n) for counts.
screeners:
  - {method: sis, size: 16, label: SIS keeping 16}
  - {method: sis, size: 18, label: SIS keeping 18}
  - {method: isis, size: 16, label: ISIS keeping 16}
  - {method: isis, size: 18, label: ISIS keeping 18}
  - omp
  - forward
  - swap
  - lasso
