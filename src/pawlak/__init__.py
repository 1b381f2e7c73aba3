"""Rough-set analysis: which columns of a table decide the outcome, and the proof."""

import lazy_loader

__version__ = "0.2.0"

# The names in __init__.pyi are imported on first use, so `pawlak --help` loads no numeric library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
