"""Deciding whether a column is a category, a quantity or an identifier."""
