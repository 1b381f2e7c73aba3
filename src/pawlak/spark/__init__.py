"""Tables whose rows stay on a Spark cluster."""
