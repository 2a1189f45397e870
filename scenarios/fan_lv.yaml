description: >
  Fan and Lv's Example II. The fourth variable is in the model but uncorrelated with the response,
  so SIS cannot see it and ISIS can.
replications: 1000

designs:
  - &hidden
    name: hidden
    predictors: {kind: hidden_variable, rho: 0.5}
    coefficients: {kind: fixed, values: [5, 5, 5, -10.606601717798213]}  # the last is -15 sqrt(rho)
    grid: {d: [100, 1000], n: [20, 50, 70]}
    published:
      - <<: &source
          source: Fan and Lv 2008, Example II, from reproductions of its table
          note: >
            Both methods keep n − 1 variables. The paper is taken to have 200 replications, since its figures
            are all multiples of 0.5%.
          replications: 200
        where: {d: 100, n: 20}
        SIS: {coverage: 2.5}
        ISIS: &always {coverage: 100}
      - {<<: *source, where: {d: 100, n: 50}, SIS: {coverage: 49.0}, ISIS: *always}
      - {<<: *source, where: {d: 100, n: 70}, SIS: {coverage: 74.0}, ISIS: *always}
      - {<<: *source, where: {d: 1000, n: 20}, SIS: {coverage: 0}, ISIS: *always}
      - {<<: *source, where: {d: 1000, n: 50}, SIS: {coverage: 0}, ISIS: *always}
      - {<<: *source, where: {d: 1000, n: 70}, SIS: {coverage: 0}, ISIS: *always}

  - <<: *hidden
    name: hidden, larger n
    n: 100
    d: 1000
    grid: {}
    published:
      source: Tian and Feng 2021
      replications: 200
      SIS:
        min_model_size_q05: 227
        min_model_size_q25: 317
        min_model_size_q50: 397
        min_model_size_q75: 647
        min_model_size_q95: 922

screeners:
  - {method: sis, size: n-1, label: SIS}
  - {method: isis, size: n-1, label: ISIS}
  - {method: isis, label: ISIS keeping n/log n}
