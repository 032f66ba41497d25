"""The tags that training should learn for each token."""

from typing import NamedTuple

from tagger.core.arrays import Floats, Ints
from tagger.core.corpus import Corpus
from tagger.core.tagset import TagSet


class Masks(NamedTuple):
    """Token t may have the tags at which `rows[row_of[t]]` is 0 rather than IMPOSSIBLE."""

    rows: Floats
    row_of: Ints


class Targets(NamedTuple):
    tagset: TagSet
    gold: Ints
    """Each token's tag, or -1 if it may have several."""
    masks: Masks | None = None
    """None if every token's tag is known."""

    @classmethod
    def of(cls, corpus: Corpus, old: TagSet | None = None) -> "Targets":
        """The targets of a corpus's first column. The tags of an `old` set keep their numbers."""
        labelled = corpus.labels, corpus.label_ids, corpus.bounds
        tagset = TagSet.of(*labelled, old)
        return cls(tagset, tagset.encode(*labelled))
