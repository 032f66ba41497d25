"""Text in and out: the tokenizer, the readers and writers, and the named corpora."""
