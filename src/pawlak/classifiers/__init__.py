"""Rules and trees as data: making them, predicting, saving and SQL."""
