"""Readers of tagged files: one module for each format, each with `recognise` and `read`."""

# In the order in which they are tried.
FORMATS = ("jsonl", "webanno", "brat", "conllu", "slash", "trees", "columns")

# The units in which spans may be counted, the commonest first. With `-lf`, a line end counts as
# one, and with `-crlf` as two, however the text writes it.
OFFSET_UNITS = ("characters", "utf-16", "characters-lf", "utf-16-lf", "utf-8", "characters-crlf")
