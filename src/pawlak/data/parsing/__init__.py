"""Reading text as numbers, times or words."""
