"""Growing, pruning and applying decision trees."""
