schema_type: dataframe
api: pandas
columns: {}
checks:
- false_alarm: 0.01
  margin: 0.02
  training:
  - - capped
    - float
    - 40
    - 1
    - 39
    - 2
    - 2
    - null
    - -1.0
    - 1.0
    - 1
  - - blanked
    - float
    - 40
    - 1
    - 39
    - 6
    - 2
    - 4147539765
    - -0.93
    - 1.0
    - 2
  - - dropping
    - float
    - 40
    - 1
    - 39
    - 2
    - 2
    - null
    - -0.98
    - 1.0
    - 2
  - - typed
    - float
    - 40
    - 2
    - 38
    - 1
    - 1
    - null
    - 1.0
    - 38.0
    - 2
  - - count
    - integer
    - 40
    - 0
    - 40
    - 1
    - 1
    - null
    - 1
    - 39
    - 2
  - - rare
    - float
    - 40
    - 0
    - 40
    - 39
    - 1
    - 4143187202
    - 0.0
    - 0.0
    - 1
  cleaning:
  - '{"action": "blank_text", "with": {"column": "typed", "values": {"$tuple": ["",
    "?", "??", "???", "n/a", "#n/a", "n.a.", "<na>", "\\n", "(null)", "#null!"]},
    "dtype": "float64"}}'
  columns: null
  exclude: null
  target: null
  protect: null
  action: null
  options:
    check_name: batch_gate
    ignore_na: false
    error: batch_gate(false_alarm=0.01, training=..., cleaning=...)
