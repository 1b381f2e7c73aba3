"""The algorithms. Each takes a relation over coded data, and gives attribute numbers."""
