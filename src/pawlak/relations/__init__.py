"""The ways to compare rows."""
