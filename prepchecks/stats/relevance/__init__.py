"""Scores of how much a column says about the target, on rows held in memory."""
