"""Seeing inside a model: its summary, its local probabilities, and Viterbi's table."""
