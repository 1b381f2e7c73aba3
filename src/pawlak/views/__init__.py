"""Text, JSON, HTML and plots of results."""
