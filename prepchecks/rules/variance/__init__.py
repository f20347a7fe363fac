"""Rules that find columns that hardly vary."""

from prepchecks.rules.variance import recipes as recipes  # importing them registers them
