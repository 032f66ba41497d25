"""Running `tagger tag` over files, with any number of processes."""
