"""Rules that find columns that others make redundant."""

from prepchecks.rules.redundancy import recipes as recipes  # importing them registers them
