"""Rules that hold values within bounds."""
