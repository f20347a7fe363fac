"""Reading and writing tables, for the command."""
