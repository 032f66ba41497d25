"""The largest input that is accepted. Each limit lies well above real use."""

MAX_TAGS = 2_000
MAX_SENTENCE_TOKENS = 1_000_000
MAX_RUNNING_TOKENS = 2_000  # Running text is split, not refused, past this.
MAX_TOKEN_CHARACTERS = 100_000
MAX_COLUMNS = 1_000
MAX_TREE_DEPTH = 1_000
MAX_WINDOW = 10
MAX_NBEST = 100_000
MAX_NBEST_TAGS = 20_000_000  # In all the taggings of one sentence.
MAX_LINE_CHARACTERS = 100_000_000
MAX_TRELLIS_WORDS = 1_000
MAX_TRELLIS_CELLS = 20_000_000  # Words times histories, in a trellis that is shown whole.
