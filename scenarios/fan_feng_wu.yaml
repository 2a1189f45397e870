description: >
  Fan, Feng and Wu's designs for Cox's model. In C3, C4 and C6 the fourth variable is in the model but has no
  marginal effect.

designs:
  - &small
    name: C1
    n: 300
    d: 400
    coefficients: {kind: fixed, values: [-1.6328, 1.3988, -1.6497, 1.6353, -1.4209, 1.7022]}
    response: {kind: cox, censoring_mean: 10}
    published:
      <<: &source
        source: Fan, Feng and Wu 2010, Tables 1, 2 and 4
        replications: 100
      note: >
        The paper's text gives a baseline hazard of 0.1, which would censor half of the times. A hazard of 1 gives
        about its printed shares, and is used in all six designs.
      SIS keeping 13: {coverage: 100}
      ISIS keeping 13: &always {coverage: 100}
  - <<: *small
    name: C2
    predictors: &equicorrelated {kind: equicorrelated, rho: 0.5}
    published: {<<: *source, SIS keeping 13: {coverage: 71}, ISIS keeping 13: *always}
  - <<: *small
    name: C3
    predictors: hidden_variable
    coefficients: {kind: fixed, values: [4, 4, 4, -8.48528137423857]}  # the last is -6 sqrt(2)
    published: &only_isis {<<: *source, SIS keeping 13: {coverage: 0}, ISIS keeping 13: *always}
  - &apart
    <<: *small
    name: C4
    predictors: {kind: hidden_variable, apart: 4}
    coefficients: {kind: fixed, values: [4, 4, 4, -8.48528137423857, 1.3333333333333333]}
    published: *only_isis
  - <<: *small
    name: C5
    n: 400
    d: 1000
    predictors: *equicorrelated
    coefficients: {kind: fixed, values: [-1.514, 1.2799, -1.5307, 1.5164, -1.302, 1.5833]}
    published: {<<: *source, SIS keeping 16: {coverage: 82}, ISIS keeping 16: *always}
  - <<: *apart
    name: C6
    n: 400
    d: 1000
    published: {<<: *source, SIS keeping 16: {coverage: 0}, ISIS keeping 16: *always}

# The paper keeps n / (4 log n) variables.
screeners:
  - {method: sis, size: 13, label: SIS keeping 13}
  - {method: sis, size: 16, label: SIS keeping 16}
  - {method: isis, size: 13, label: ISIS keeping 13}
  - {method: isis, size: 16, label: ISIS keeping 16}
  - {method: isis, size: 16, then: scad, label: ISIS-SCAD}
  - omp
  - forward
  - swap
  - lasso
