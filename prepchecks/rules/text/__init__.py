"""Rules on what a column of text really holds."""
