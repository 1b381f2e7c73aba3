"""A package, so that its Spark session ends before another starts."""
