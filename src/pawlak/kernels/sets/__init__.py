"""Difference sets as bit sets, and their hitting sets."""
