"""Plots of results. Each function draws on the Matplotlib axes given, or on new ones."""

from pawlak.views.plots import dependency, ranking, reducts, selection

__all__ = ["dependency", "ranking", "reducts", "selection"]
