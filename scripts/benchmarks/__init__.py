"""The parts of scripts/benchmark.

Every case's process imports these modules, and its peak memory would count what they load. So
numpy, the peers and the corpora are loaded only inside functions that are `isolated`.
"""
