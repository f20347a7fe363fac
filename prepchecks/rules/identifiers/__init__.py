"""The rule on columns that name a row and do not describe it."""
