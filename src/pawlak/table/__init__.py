"""`DecisionTable`, and reading one from a file."""
