"""Rules and trees: training, prediction and evaluation."""
