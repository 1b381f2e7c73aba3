"""Partitions and bit sets over integer arrays: the only place with Numba or threads."""
