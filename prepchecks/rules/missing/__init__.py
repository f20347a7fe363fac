"""Rules that judge missing values."""
