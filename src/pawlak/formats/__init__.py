"""Files to named columns and back, a module a format."""
