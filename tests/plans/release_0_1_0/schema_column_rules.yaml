schema_type: dataframe
api: pandas
columns:
  capped:
    dtype: float64
    nullable: true
    greater_than_or_equal_to: -5
    iqr_bounds:
      k: 3.0
      tail: both
      max_share: 0.0
      heavy_tail: null
      columns: null
      exclude: null
      target: null
      protect: null
      action: cap
      ignore_na: false
      error: iqr_bounds(k=3.0)
  sparse:
    dtype: float64
    nullable: true
    max_nan_share:
      limit: 0.2
      columns: null
      exclude: null
      target: null
      protect: null
      action: drop_column
      ignore_na: false
      error: max_nan_share(limit=0.2)
  flat:
    dtype: float64
    not_constant:
      columns: null
      exclude: null
      target: null
      protect: null
      action: drop_column
      ignore_na: false
      error: not_constant()
  rare:
    dtype: float64
    near_zero_variance:
      freq_cut: 19.0
      unique_cut: 10.0
      count_nan: false
      columns: null
      exclude: null
      target: null
      protect: null
      action: drop_column
      raise_warning: true
      ignore_na: false
      error: near_zero_variance(freq_cut=19.0)
  uneven:
    dtype: float64
    nullable: true
    nan_class_balance:
      lower: 0.7
      upper: 1.3
      min_share: 0.15
      alpha: null
      min_gap: 0.0
      optional: false
      target: y
      columns: null
      exclude: null
      protect: null
      action: drop_column
      ignore_na: false
      error: nan_class_balance(lower=0.7)
  cou.*:
    dtype: float64
    nullable: true
    coerce: true
    regex: true
    within_bounds:
      low: 0
      high: 100
      by_column: null
      max_share: 0.0
      columns: null
      exclude: null
      target: null
      protect: null
      action: set_nan
      ignore_na: false
      error: within_bounds(low=0, high=100)
  absent:
    dtype: int64
    required: false
