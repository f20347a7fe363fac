"""Rules that find correlated columns."""

from prepchecks.rules.correlation import recipes as recipes  # importing them registers them
