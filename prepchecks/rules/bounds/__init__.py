"""Rules that hold values within bounds."""

from prepchecks.rules.bounds import recipes as recipes  # importing them registers them
