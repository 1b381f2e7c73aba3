"""Choosing cuts in columns of numbers."""
