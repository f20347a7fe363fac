"""Rules that rank columns against the target."""

from prepchecks.rules.relevance import recipes as recipes  # importing them registers them
