"""Generalising, counting and applying rules."""
