"""Compiled loops over integer arrays, and the threads that run them."""
