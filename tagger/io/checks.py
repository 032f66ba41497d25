"""Checks on a corpus that has been read, which catch a wrong guess or a wrong option."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tagger.core.batch import look_up, word_of
from tagger.core.corpus import Corpus
from tagger.errors import TaggerError
from tagger.io.formats.base import Report
from tagger.io.formats.column_values import holds_known_labels, holds_lemmas, is_probability, share

_TOKENS_CHECKED = 3_000
_PLAIN_WORD = re.compile(r"[^\W\d_][^\W\d_A-Z]*[.!?]?")


def check_sentences(corpus: Corpus, report: Report, format_given: bool) -> None:
    """Refuse a corpus, or one file of it, in which nearly every sentence is a single token."""
    assert corpus.documents
    files = corpus.documents.of_sentences()
    sentences, single = np.bincount(files), np.bincount(files, corpus.lengths == 1)
    # A few such sentences are suspect only when the other files are no better.
    fewest = 4 if single.sum() > 0.9 * len(corpus) else 20
    for file in np.flatnonzero((single > 0.9 * sentences) & (sentences >= fewest)).tolist():
        name = corpus.documents.ids[file]
        if not format_given:
            raise TaggerError(
                f"{name}: nearly every sentence is a single token. Is there a blank line after "
                "each row, or a column of sentence numbers that counts the tokens? "
                "To read the file as it is, name its format with `format=`"
            )
        report.note("files in which nearly every sentence is a single token", name)


def check_labels(corpus: Corpus) -> None:
    """Refuse labels that are plainly something else, as when the wrong column was named."""
    words = list(map(word_of, look_up(corpus.types, corpus.type_ids[:_TOKENS_CHECKED])))
    labels = look_up(corpus.labels, corpus.label_ids[:_TOKENS_CHECKED])
    advice = "name the column of the tags with `label=`"
    if corpus.column == "lemma":
        return
    if share(labels, is_probability) > 0.9:
        found = "probabilities or scores"
    elif len(set(labels)) > 3 and _count_up(labels):
        found = "the numbers of the tokens"
    elif len(labels) > 2 and holds_lemmas(labels, words):
        found, advice = "lemmas", "lemmas are learned beside tags, as with `label='pos,lemma'`"
    elif _are_words(labels, words):
        found, advice = "words", "name the columns with `word_column=` and `label=`"
    else:
        return
    shown = ", ".join(f"{label!r:.30}" for label in labels[:4])
    raise TaggerError(f"{corpus.name}: the labels look like {found} ({shown}); {advice}")


def _count_up(labels: Sequence[str]) -> bool:
    """Labels may be numbers, but then they do more than count up and start again."""
    if not all(label.isdecimal() and len(label) < 10 for label in labels):
        return False
    return all(b in (a + 1, int(labels[0])) and a != b for a, b in pairwise(map(int, labels)))


def _are_words(labels: Sequence[str], words: Sequence[str]) -> bool:
    """Whether the labels are as varied as words are, or have changed places with the words."""
    varied = len(labels) >= 20 and len(set(labels)) > 0.6 * len(labels)
    swapped = len(set(labels)) > len(set(words)) and holds_known_labels(words)
    return (
        (varied or swapped)
        and share(labels, _PLAIN_WORD.fullmatch) > 0.5
        and share(labels, str.islower) > 0.3
    )
