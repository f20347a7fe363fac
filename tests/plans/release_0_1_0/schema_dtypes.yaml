schema_type: dataframe
api: pandas
columns:
  whole:
    dtype: int64
    nullable: true
    coerce: true
  gappy:
    dtype: Int64
    nullable: true
    coerce: true
  text:
    dtype: string[pyarrow]
    nullable: true
    coerce: true
  time:
    dtype: datetime64[ns]
    nullable: true
    coerce: true
  zoned:
    dtype: datetime64[ns, Europe/Paris]
    nullable: true
    coerce: true
  price:
    dtype: Decimal(10, 2)
    nullable: true
    coerce: true
  money:
    dtype: Decimal(10, 2)
    nullable: true
    coerce: true
    max_nan_share:
      limit: 0.5
      columns: null
      exclude: null
      target: null
      protect: null
      action: drop_column
      ignore_na: false
      error: max_nan_share(limit=0.5)
