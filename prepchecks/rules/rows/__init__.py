"""Rules on repeated rows, on rows that two tables share, and on small classes."""

from prepchecks.rules.rows import recipes as recipes  # importing them registers them
