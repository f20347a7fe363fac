"""Rules that find columns that others make redundant."""
