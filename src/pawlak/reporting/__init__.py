"""The analyses behind a report."""
