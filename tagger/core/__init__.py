"""The data that every layer shares: batches of text, corpora, spans and tag sets."""
