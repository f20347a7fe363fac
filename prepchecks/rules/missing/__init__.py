"""Rules that judge missing values."""

from prepchecks.rules.missing import recipes as recipes  # importing them registers them
