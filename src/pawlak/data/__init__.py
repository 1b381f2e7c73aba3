"""From named columns of cells to a dataset of integer codes."""
