"""Rules that find columns that give the target away."""

from prepchecks.rules.leakage import recipes as recipes  # importing them registers them
