schema_type: dataframe
api: pandas
columns:
  blanked:
    dtype: float64
    nullable: true
    within_bounds:
      low: null
      high: 3.659934
      by_column: null
      max_share: 0.0
      columns: null
      exclude: null
      target: y
      protect: null
      action: cap
      ignore_na: false
      error: within_bounds(high=3.659934)
checks:
- low: null
  high: null
  by_column:
  - - capped
    - -4.58
    - 4.694999999999999
  - - count
    - -48
    - 87
  max_share: 0.0
  columns: null
  exclude: null
  target: y
  protect: null
  action: cap
  options:
    check_name: within_bounds
    ignore_na: false
    error: within_bounds(by_column=[['capped', -4.58, 4.694999999999999], ['count',
      -48, 87]])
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
