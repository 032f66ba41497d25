"""Exact inference on a lattice of scores. Nothing here knows of words or features."""
