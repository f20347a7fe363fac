"""Rules that make a raw table usable."""

from prepchecks.rules.cleanup import recipes as recipes  # importing them registers them
