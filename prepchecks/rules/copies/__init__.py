"""The rule on copies of a column under other labels."""
