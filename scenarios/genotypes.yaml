description: Known effects planted in linked genotypes. Change the path to use your own .bed file.
replications: 100

designs:
  - name: five variants
    predictors: {kind: file, path: example_genotypes.bed}
    coefficients: {kind: random_positions, size: 5, random_signs: true}
    grid: {noise.r2: [0.3, 0.6]}    # the heritability

screeners:
  - {method: forward, max_size: 30}
  - {method: swap, max_size: 30}
  - {method: lasso, max_size: 30}
  - {method: sis, size: 20}

report:
  near_duplicate: 0.9
  tables: [{name: main, metrics: [coverage, near_coverage, fdp, near_fdp]}]
