"""Choosing the attributes that help on held-out rows, where an exact reduct would fit noise."""
