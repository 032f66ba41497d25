"""Feature extractors, and the featurizer that turns their features into rows of weights."""

from tagger.features.extractors import (
    affixes,
    columns,
    default_extractors,
    lexicon,
    previous_tag,
    previous_tag_and_word,
    previous_two_tags,
    scripts,
    shape,
    window,
    word_form,
)

__all__ = [
    "affixes",
    "columns",
    "default_extractors",
    "lexicon",
    "previous_tag",
    "previous_tag_and_word",
    "previous_two_tags",
    "scripts",
    "shape",
    "window",
    "word_form",
]
