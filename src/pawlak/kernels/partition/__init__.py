"""Integer codes, and the classes of rows that they make."""
