"""Dividing raw text into sentences, tokens and words."""
