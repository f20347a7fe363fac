schema_type: dataframe
api: pandas
columns: {}
checks:
- limit: 0.6
  method: pearson
  min_overlap: 10
  prefer: first
  columns:
  - a
  - b
  - sum
  exclude: null
  target: y
  protect: null
  action: drop_column
  options:
    check_name: max_correlation
    ignore_na: false
    error: max_correlation(limit=0.6, min_overlap=10, prefer='first', columns=['a',
      'b', 'sum'])
- columns: null
  exclude: null
  target: y
  protect: null
  action: drop_column
  options:
    check_name: no_linear_combinations
    ignore_na: false
    error: no_linear_combinations()
- k: 1
  method: anova
  optional: false
  seed: 0
  columns: null
  exclude: null
  target: y
  protect: null
  action: drop_column
  options:
    check_name: top_features
    ignore_na: false
    error: top_features(k=1, method='anova')
- limit: 5.0
  method: anova
  optional: false
  seed: 0
  columns: null
  exclude: null
  target: y
  protect: null
  action: drop_column
  options:
    check_name: min_relevance
    ignore_na: false
    error: min_relevance(limit=5.0, method='anova')
- method: lof
  contamination: 0.05
  seed: 0
  columns:
  - a
  - signal
  exclude: null
  target: y
  protect: null
  action: drop_rows
  options:
    check_name: no_multivariate_outliers
    ignore_na: false
    error: no_multivariate_outliers(method='lof', contamination=0.05, columns=['a',
      'signal'])
