"""The public tagger: train, load and tag."""
