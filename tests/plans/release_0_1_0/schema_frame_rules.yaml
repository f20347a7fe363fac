schema_type: dataframe
api: pandas
columns: {}
checks:
- values:
  - ''
  - '?'
  - ??
  - ???
  - n/a
  - '#n/a'
  - n.a.
  - <na>
  - \n
  - (null)
  - '#null!'
  columns:
  - typed
  exclude: null
  target: y
  protect: null
  action: set_nan
  options:
    check_name: no_placeholders
    ignore_na: false
    error: no_placeholders(values=..., columns=['typed'])
- target: y
  columns: null
  exclude: null
  protect: null
  action: drop_rows
  options:
    check_name: labelled_rows
    ignore_na: false
    error: labelled_rows()
- names:
  - secr*
  patterns: null
  columns: null
  exclude: null
  target: y
  protect: null
  action: drop_column
  options:
    check_name: forbidden_columns
    ignore_na: false
    error: forbidden_columns(names=['secr*'])
- limit: 0.98
  optional: false
  seed: 0
  columns:
  - leak
  exclude: null
  target: y
  protect: null
  action: drop_column
  options:
    check_name: no_target_leakage
    ignore_na: false
    error: no_target_leakage(limit=0.98, columns=['leak'])
- columns: null
  exclude: null
  target: y
  protect: null
  action: drop_column
  options:
    check_name: not_constant
    ignore_na: false
    error: not_constant()
- limit: 0.5
  columns: null
  exclude: null
  target: y
  protect: null
  action: drop_column
  options:
    check_name: max_nan_share
    ignore_na: false
    error: max_nan_share(limit=0.5)
- lower: 0.7
  upper: 1.3
  min_share: 0.15
  alpha: 0.05
  min_gap: 0.0
  optional: false
  target: y
  columns:
  - uneven
  exclude: null
  protect: null
  action: drop_column
  options:
    check_name: nan_class_balance
    ignore_na: false
    error: nan_class_balance(lower=0.7, alpha=0.05, columns=['uneven'])
- freq_cut: 19.0
  unique_cut: 10.0
  count_nan: false
  columns: null
  exclude: null
  target: y
  protect: null
  action: drop_column
  options:
    check_name: near_zero_variance
    raise_warning: true
    ignore_na: false
    error: near_zero_variance(freq_cut=19.0)
- limit: 0.5
  columns: null
  exclude: null
  target: y
  protect: null
  action: drop_rows
  options:
    check_name: max_row_nan_share
    ignore_na: false
    error: max_row_nan_share(limit=0.5)
- columns: null
  exclude: null
  target: y
  protect: null
  action: drop_column
  options:
    check_name: no_duplicate_columns
    ignore_na: false
    error: no_duplicate_columns()
- k: 3.0
  tail: both
  max_share: 0.0
  heavy_tail: null
  columns:
  - capped
  - copy
  exclude: null
  target: y
  protect: null
  action: cap
  options:
    check_name: iqr_bounds
    ignore_na: false
    error: iqr_bounds(k=3.0, columns=['capped', 'copy'])
- k: 3.5
  tail: both
  max_share: 0.0
  heavy_tail: null
  columns:
  - blanked
  exclude: null
  target: y
  protect: null
  action: set_nan
  options:
    check_name: mad_bounds
    ignore_na: false
    error: mad_bounds(k=3.5, columns=['blanked'])
- k: 3.0
  tail: both
  max_share: 0.0
  heavy_tail: null
  columns:
  - dropping
  exclude: null
  target: y
  protect: null
  action: drop_rows
  options:
    check_name: std_bounds
    ignore_na: false
    error: std_bounds(k=3.0, columns=['dropping'])
- lower: 0.05
  upper: 0.9
  tail: both
  max_share: 0.0
  heavy_tail: null
  columns:
  - typed
  exclude: null
  target: y
  protect: null
  action: cap
  options:
    check_name: percentile_bounds
    ignore_na: false
    error: percentile_bounds(lower=0.05, upper=0.9, columns=['typed'])
- low: 0
  high: 100
  by_column: null
  max_share: 0.0
  columns:
  - count
  exclude: null
  target: y
  protect: null
  action: cap
  options:
    check_name: within_bounds
    ignore_na: false
    error: within_bounds(low=0, high=100, columns=['count'])
