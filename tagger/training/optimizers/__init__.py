"""Optimizers and linear solvers. Nothing here knows of tagging."""
