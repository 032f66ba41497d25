"""Scores, significance, comparisons and reports."""
