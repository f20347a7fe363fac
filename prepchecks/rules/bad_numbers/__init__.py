"""Rules on numbers that are not measurements."""
