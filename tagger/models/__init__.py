"""A trained model: how it turns sentences into a lattice, and its file."""
