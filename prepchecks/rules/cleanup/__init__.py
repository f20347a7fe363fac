"""Rules that make a raw table usable."""
