schema_type: dataframe
api: pandas
columns:
  count:
    dtype: float64
    coerce: true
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
  columns: null
  exclude: null
  target: y
  protect: null
  action: set_nan
  options:
    check_name: no_placeholders
    ignore_na: false
    error: no_placeholders(values=...)
- target: y
  columns: null
  exclude: null
  protect: null
  action: drop_rows
  options:
    check_name: labelled_rows
    ignore_na: false
    error: labelled_rows()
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
  action: drop_rows
  options:
    check_name: max_row_nan_share
    ignore_na: false
    error: max_row_nan_share(limit=0.5)
- k: 1.5
  tail: both
  max_share: 0.0
  heavy_tail: null
  columns:
  - capped
  exclude: null
  target: y
  protect: null
  action: cap
  options:
    check_name: iqr_bounds
    ignore_na: false
    error: iqr_bounds(k=1.5, columns=['capped'])
- k: 1.5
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
    check_name: iqr_bounds
    ignore_na: false
    error: iqr_bounds(k=1.5, columns=['blanked'])
- k: 1.5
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
    check_name: iqr_bounds
    ignore_na: false
    error: iqr_bounds(k=1.5, columns=['dropping'])
- method: lof
  contamination: 0.05
  seed: 0
  columns: null
  exclude: null
  target: y
  protect: null
  action: drop_rows
  options:
    check_name: no_multivariate_outliers
    ignore_na: false
    error: no_multivariate_outliers(method='lof', contamination=0.05)
