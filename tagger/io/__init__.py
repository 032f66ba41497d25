"""Files in and out: readers, writers and the named corpora."""
