"""From tagged sentences to weights."""
