"""Scoring many candidate attributes in one pass over the rows."""
