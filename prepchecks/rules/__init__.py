"""The rules: what a rule is, and a folder for each family of built-in ones."""
