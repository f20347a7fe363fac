"""Rules that find columns that give the target away."""
