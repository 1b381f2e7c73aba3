"""Models as JSON and as SQL."""
