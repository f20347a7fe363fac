"""Rules that find unusual rows."""
