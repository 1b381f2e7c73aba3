"""The public analyses of a table, and their results."""
