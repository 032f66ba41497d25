"""Fitting the labels of new data to those of the model that training goes on from."""

import logging

import numpy as np

from tagger.core.arrays import ranges
from tagger.core.batch import word_of
from tagger.core.corpus import Corpus
from tagger.core.spans import Spans, find_spans, types_at
from tagger.core.tagset import TagSet
from tagger.core.uncertain import is_uncertain
from tagger.errors import TaggerError
from tagger.models.decoder import Allowed, Decoder
from tagger.models.model import Model

_NEW_TAGS, _SHARE_RETAGGED = 3, 0.1  # So many new tags, on so many known words, are a new tag set.


def reconcile_labels(corpus: Corpus, old: Model) -> Corpus:
    """Refuse a corpus in another tag set, and label the types of span that it leaves out.

    Data that labels only drugs has `O` on every person, which would teach the model to forget
    people. The old model therefore labels the types that the new data never uses.
    """
    labelled = corpus.labels, corpus.label_ids, corpus.bounds
    tagset = TagSet.of(*labelled, old.tagset)
    if not old.tagset.scheme:
        if not tagset.scheme and _retags_known_words(corpus, old):
            raise _another_tag_set(corpus, old)
        return corpus
    spans = find_spans(*labelled)
    used = {spans.types[number] for number in np.unique(spans.type_ids)}
    unused = {tag.type for tag in old.tagset.tags if tag.role != "O"} - used
    if not (used and unused):  # Sentences with no span at all can only be corrections.
        return corpus

    decoder = Decoder(old)
    if _renames_a_type(spans, decoder, corpus, unused):
        raise _another_tag_set(corpus, old)
    if is_uncertain(corpus.labels).any():  # The user has said what is not known.
        return corpus
    # The old model may find anything outside the new spans, and nothing inside them.
    inside = np.zeros(corpus.token_count, np.int32)
    inside[ranges(spans.start, spans.end - spans.start)] = 1
    is_outside = [label == old.tagset.scheme.outside for label in old.tagset.labels]
    allowed = Allowed(np.array([[True] * len(is_outside), is_outside]), inside)
    found = decoder.predict(corpus, allowed=allowed)
    kept_labels = {tag.label for tag in old.tagset.tags if tag.type in unused}
    is_kept = np.array([label in kept_labels for label in found.labels])[found.label_ids]
    label_ids = np.where(is_kept, found.label_ids, tagset.label_ids[tagset.encode(*labelled)])
    logging.getLogger("tagger").info(
        "The new data never uses %s, so the old model labelled those in it.",
        ", ".join(sorted(unused)),
    )
    return corpus.relabelled(tagset.labels, label_ids)


def _retags_known_words(corpus: Corpus, old: Model) -> bool:
    """Whether the corpus has other tags for the old model's words. New words may have new tags."""
    is_new = np.array([label not in old.tagset.labels for label in corpus.labels])
    is_new &= ~is_uncertain(corpus.labels)
    lexicon = set(old.featurizer.lexicon.words)
    is_known = np.array([word_of(seen) in lexicon for seen in corpus.types])[corpus.type_ids]
    counts = np.bincount(corpus.label_ids[is_known], minlength=len(is_new))
    many = np.count_nonzero(counts[is_new]) >= _NEW_TAGS
    shares_none = is_new.all() and len(is_new) > 1
    return bool(shares_none or (many and counts[is_new].sum() > _SHARE_RETAGGED * counts.sum()))


def _renames_a_type(spans: Spans, decoder: Decoder, corpus: Corpus, unused: set[str]) -> bool:
    """Whether a new type begins as an old one does, as PERSON and PER do, and marks its spans."""
    found = decoder.predict(corpus).spans
    assert found is not None
    old_types = types_at(spans, found, corpus.token_count)
    for number, name in enumerate(spans.types):
        answers = old_types[spans.type_ids == number]
        for old_number, old_name in enumerate(found.types):
            alike = old_name in unused and name[:3].lower() == old_name[:3].lower()
            if (
                alike
                and name not in found.types
                and 3 * np.sum(answers == old_number) > len(answers)
            ):
                return True
    return False


def _another_tag_set(corpus: Corpus, old: Model) -> TaggerError:
    return TaggerError(
        "the new data has another tag set than the old model.\n"
        f"  the new data: {' '.join(corpus.labels):.300}\n"
        f"  the old model: {' '.join(old.tagset.labels):.300}\n"
        "Choose the column with `label=`, rename the labels, or train without `init=`."
    )
