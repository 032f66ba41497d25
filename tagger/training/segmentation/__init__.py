"""Learning to divide text as a corpus does, with a small tagger for each step of `segment/`."""

from dataclasses import replace
from operator import add

import numpy as np

from tagger.core.arrays import Ints, bounds_from, bounds_of, distinct, lengths_of
from tagger.core.batch import NO_OFFSET, Text, look_up
from tagger.core.corpus import Corpus
from tagger.features.conventions import Conventions
from tagger.models.pipeline import Pipeline
from tagger.models.segmentation import Segmentation
from tagger.segment.chunks import ChunkSplitter
from tagger.segment.pieces import PiecedText
from tagger.segment.sentences import default_splitter
from tagger.segment.tokenizer import mend_words, settle_periods, tokenize
from tagger.segment.tokens import Tokens
from tagger.segment.types import TypeTable
from tagger.training.segmentation.fitting import tag_ranks
from tagger.training.segmentation.multiwords import learn_multiwords
from tagger.training.segmentation.sentences import fit_sentences, learn_sentences, usual_tags
from tagger.training.segmentation.tokens import learn_tokens


def learn_segmentation(
    corpus: Corpus, conventions: Conventions, old: Segmentation | None = None
) -> Segmentation | None:
    """What the corpus adds to the rules. The models that an `old` segmentation has are kept."""
    text = corpus.text or _invented_text(corpus, conventions)
    if text is None or corpus.feature_columns:
        return old
    gold, text = _with_text(corpus, text)
    if not len(gold):
        return old
    old, tokens = old or Segmentation(), _in_gold_sentences(gold, text, conventions)
    sentences = old.sentences
    if text.is_gold and not sentences:
        sentences = learn_sentences(tokens, usual_tags(gold), default_splitter())

    tokens = settle_periods(tokens, conventions, lambda word: 0)
    starts, shares_offsets = _word_starts(gold, text, tokens)
    pieced = PiecedText(tokens)
    begins = np.append(np.isin(pieced.pieces.starts, starts), True)
    begins[pieced.pieces.bounds] = True
    tags = tag_ranks(gold)[starts.searchsorted(pieced.pieces.starts, "right") - 1]
    gold_tokens = pieced.pieces.join((~begins).nonzero()[0])
    return Segmentation(
        sentences,
        old.tokens or learn_tokens(pieced, begins, tags if conventions.splits_characters else None),
        old.multiwords or learn_multiwords(gold_tokens, gold.words(), starts, shares_offsets),
    )


def learn_default_sentences(treebank: Corpus) -> Pipeline:
    """The bundled sentence model, from a large treebank that the default conventions suit."""
    assert treebank.text
    gold, text = _with_text(treebank, treebank.text)
    learned = fit_sentences(_in_gold_sentences(gold, text, Conventions()), usual_tags(gold))
    usual = replace(learned, candidates=[], overruled=[])
    return Pipeline(usual.model, segmentation=Segmentation(usual))


def _with_text(corpus: Corpus, text: Text) -> tuple[Corpus, Text]:
    """The sentences that have raw text, and a text that holds only those.

    A part of a corpus still has the text of the whole, which would teach nonsense. Each sentence
    keeps the white space before it, so that even shuffled sentences show how sentences end.
    """
    filled = corpus.lengths.nonzero()[0]
    gold = replace(corpus, text=text).take(filled[text.start[corpus.bounds[filled]] != NO_OFFSET])
    text = gold.text or text
    firsts, lasts, parts = text.start[gold.bounds[:-1]], text.end[gold.bounds[1:] - 1], []
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        before = text.string[max(first - 2, 0) : first] if first else "\n\n"
        parts.append(before[len(before.rstrip()) :] + text.string[first:last])
    shifts = (bounds_of(map(len, parts))[1:] - lasts).repeat(gold.lengths)
    return gold, Text("".join(parts), text.start + shifts, text.end + shifts, text.is_gold)


def _invented_text(corpus: Corpus, conventions: Conventions) -> Text | None:
    """Words alone can show how to divide a script without spaces, or which words hold spaces."""
    types = corpus.type_words()
    if conventions.splits_characters:
        spaced = np.array([word.isascii() and word.isalnum() for word in types])[corpus.type_ids]
        spaced[:-1] &= spaced[1:]
    elif 20 * sum(" " in word for word in types) > len(types):
        spaced = np.ones(corpus.token_count, bool)
    else:
        return None
    spaced[corpus.bounds[1:] - 1] = True
    lengths = lengths_of(types)[corpus.type_ids]
    start = bounds_from(lengths + spaced)[:-1]
    spaces = look_up(("", " "), spaced.astype(np.int64))
    return Text("".join(map(add, corpus.words(), spaces)), start, start + lengths)


def _in_gold_sentences(gold: Corpus, text: Text, conventions: Conventions) -> Tokens:
    """The tokens that the rules find, in the sentences that the corpus has."""
    tokens = tokenize(text.string, ChunkSplitter(conventions), TypeTable())
    tokens = mend_words(tokens, lambda word: 0)
    firsts = tokens.starts.searchsorted(text.start[gold.bounds[:-1]])
    return replace(tokens, bounds=distinct(np.append(firsts, [0, len(tokens)])))


def _word_starts(gold: Corpus, text: Text, tokens: Tokens) -> tuple[Ints, bool]:
    """Where each word starts, and whether the words of a multiword token share its start.

    They do not if the rules divide most such tokens anyway, as they do `don't` in English.
    """
    later = (text.start[1:] == text.start[:-1]).nonzero()[0] + 1
    starts, words = text.start.copy(), gold.words()
    for i in later.tolist():
        start = starts[i - 1] + len(words[i - 1])
        starts[i] = start if text.string.startswith(words[i], start, text.end[i]) else starts[i - 1]
    by_rule = np.isin(starts[later], tokens.starts) & (starts[later] > text.start[later])
    shares = bool(2 * by_rule.sum() < len(later))
    return (text.start if shares else starts), shares
