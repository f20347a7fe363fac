"""Rules that find correlated columns."""
