"""The parts of scripts/benchmark.

A process inherits its parent's peak memory, so the main one stays small: numpy, the peers and the
corpora are loaded only inside functions that are `isolated`.
"""
