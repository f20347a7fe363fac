"""The tools with which recipes build example tables. They need neither Hypothesis nor Pandera."""
