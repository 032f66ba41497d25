"""Learning where a corpus's sentences end."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import repeat

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.core.batch import Batch, Column, look_up, word_of
from tagger.core.corpus import Corpus
from tagger.core.spans import f1_score
from tagger.models.segmentation import SentenceModel
from tagger.segment.chunks import word_key
from tagger.segment.gaps import (
    ATTRIBUTES,
    LONGEST_SUFFIX,
    MOST_TAGS,
    Gaps,
    GapWords,
    candidate_table,
    ending_key,
    gap_kinds,
)
from tagger.segment.sentence_rules import rules
from tagger.segment.sentences import LABELS, SentenceSplitter, default_splitter
from tagger.segment.shapes import SHAPES, shapes_of
from tagger.segment.tokens import Tokens
from tagger.training.segmentation.fitting import fit_tagger, parse_templates, tag_ranks

_FEWEST_ENDS = 50  # With fewer ends inside paragraphs, and fewer errors, the bundled model stays.
_PLENTY_OF_ENDS = 1000  # With fewer, a new model must beat that one on sentences held out.
# A word is known by more than its shape if it occurs this often, and in a large corpus more often.
_FREQUENT, _TOKENS_FOR_AN_OCCURRENCE = 3, 30_000
_TOKENS_FOR_A_TAGGED_OCCURRENCE = 100_000
_CONTRADICTIONS = 5  # A rule is dropped if it makes this many more errors than the model.
_TEMPLATES = parse_templates(
    """shape-1 shape+1 spacing, shape-2 shape-1 spacing, shape-2 shape-1 shape+1,
    shape-1 shape+1 shape+2, shape-3 shape-2 shape-1, shape+1 shape+2 shape+3,
    shape-1 since, shape-1 until, shape-1 shape_first shape+1, shape-1 shape+1 bracketed,
    word-2, word-2 shape-1, word-2 shape+1, word-1, word-1 shape-2, word-1 shape+1,
    word+1, word+1 shape-1, word+1 shape+1, word+1 shape+2, word+2, word+2 shape-1, word+2 shape+1,
    word_first since, word_ending shape-1, word_ending shape+1,
    word_suffix-1 shape-1, word_suffix-1 shape+1, word_suffix+1 shape-1,
    word_suffix-2 shape-1 shape+1, tag-2 shape-1 shape+1,
    tag-1 tag+1 shape+1, shape-1 tag+1 shape+1, tag+1 shape+1 tag+2, tag-1 word+1, word-1 tag+1,
    tag-1 shape-1 shape+1,
    word-2 word-1, word-1 word+1, word+1 word+2, word_first word-1, word_ending tag+1 shape+1""",
    ATTRIBUTES,
)


def learn_sentences(
    tokens: Tokens, tags: dict[str, int], default: SentenceSplitter
) -> SentenceModel | None:
    """A model of these sentences, or None if they are few and the `default` does as well."""
    ends = np.count_nonzero(tokens.line_breaks[tokens.bounds] < 2)
    if ends < _PLENTY_OF_ENDS:
        usual = default.bounds(tokens)
        errors = len(np.setxor1d(usual, tokens.bounds))
        if errors < _CONTRADICTIONS or max(int(ends), errors) < _FEWEST_ENDS:
            return None
        is_odd = tokens.bounds.searchsorted(np.arange(len(tokens) + 1), "right") % 2 == 1
        held_out = []
        for half in is_odd, ~is_odd:
            bounds = SentenceSplitter(fit_sentences(tokens, tags, ~half)).bounds(tokens)
            held_out.append(bounds[half[bounds]])
        if _f1(np.concatenate(held_out), tokens) <= _f1(usual, tokens):
            return None
    return fit_sentences(tokens, tags)


def fit_sentences(tokens: Tokens, tags: dict[str, int], used: Bools | None = None) -> SentenceModel:
    """Learn from all the gaps, or from those that are `used`."""
    shapes, spaced = shapes_of(tokens)
    ends = tokens.bounds[tokens.line_breaks[tokens.bounds] < 2]
    unusual = _unusual_candidates(shapes, spaced, ends)
    gaps = Gaps(tokens, shapes, spaced, candidate_table(unusual))
    truth, used = (
        np.isin(gaps.at, ends),
        np.ones(len(gaps.at), bool) if used is None else used[gaps.at],
    )
    if not used.any():
        return default_splitter().learned
    least = max(_FREQUENT, len(tokens) // _TOKENS_FOR_AN_OCCURRENCE)
    names = _frequent(tokens, word_key, least)
    for letters in range(1, LONGEST_SUFFIX + 1):
        names += _frequent(tokens, partial(ending_key, letters=letters), least)
    known = GapWords(names, tags)

    columns = map(look_up, map(known.value_names, ATTRIBUTES), gaps.attributes(known)[:, used])
    each = np.arange(used.sum() + 1)
    seen = Batch(list(zip(repeat(""), *columns, strict=False)), each[:-1], each)
    labels = Column(LABELS, truth[used].astype(np.int32))
    model = fit_tagger("window", _TEMPLATES, seen, labels, dropout=0.2, l1=least / 50, l2=0.1)

    splitter = SentenceSplitter(SentenceModel(model, unusual, [], tags))
    is_right = (splitter.log_odds(gaps) > 0) == truth
    overruled = [
        name
        for name, (verdict, applies) in rules(gaps, splitter.words).items()
        if np.sum(is_right * 1 - (truth == verdict), where=applies & used) >= _CONTRADICTIONS
    ]
    return replace(splitter.learned, overruled=overruled)


def usual_tags(corpus: Corpus) -> dict[str, int]:
    """The rank of each lower-case word's commonest label. Names have none."""
    counts = np.zeros((len(corpus.types), MOST_TAGS), np.int64)
    np.add.at(counts, (corpus.type_ids, tag_ranks(corpus).clip(max=MOST_TAGS - 1)), 1)
    (common,) = (
        counts.sum(axis=1) > corpus.token_count // _TOKENS_FOR_A_TAGGED_OCCURRENCE
    ).nonzero()
    words, tags = map(word_of, look_up(corpus.types, common)), counts[common].argmax(axis=1) + 1
    return {
        word: tag for word, tag in zip(words, tags.tolist(), strict=True) if word == word.lower()
    }


def _f1(found: Ints, tokens: Tokens) -> float:
    """Of the sentence ends inside paragraphs. A count of errors would favour finding no ends."""
    found, true = (ends[tokens.line_breaks[ends] < 2] for ends in (found, tokens.bounds))
    return f1_score(len(np.intersect1d(found, true)), len(true), len(found))


def _unusual_candidates(shapes: Ints, spaced: Bools, ends: Ints) -> list[tuple[str, str, bool]]:
    """Gaps that end sentences in this corpus alone, as a space between words does in Thai."""
    usual, kinds = candidate_table([]), gap_kinds(shapes, spaced)
    totals, ending = (np.bincount(x, minlength=usual.size) for x in (kinds, kinds[ends - 1]))
    often = ending > 2 + np.minimum(totals, len(ends)) / 50
    places = (often.reshape(usual.shape) & ~usual).nonzero()
    return [
        (SHAPES[a], SHAPES[b], bool(is_spaced)) for a, b, is_spaced in zip(*places, strict=True)
    ]


def _frequent(tokens: Tokens, form: Callable[[str], str], least: int) -> list[str]:
    """The forms that at least this many tokens have."""
    forms, form_ids = tokens.types.distinct(tokens.types.mapped(form, tokens.type_ids))
    return sorted(look_up(forms, (np.bincount(form_ids) >= least).nonzero()[0]))
