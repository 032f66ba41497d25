"""Readers of tagged files: one module for each format, each with `recognise` and `read`."""

# In the order in which they are tried.
FORMATS = ("jsonl", "conllu", "slash", "trees", "columns")
