"""Learning where a corpus's sentences end."""

from collections import Counter
from dataclasses import replace

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.core.batch import Batch, Column, look_up
from tagger.core.vocabulary import Vocabulary
from tagger.models.segmentation import SentenceModel
from tagger.segment.chunks import word_key
from tagger.segment.gaps import ATTRIBUTES, SHAPES, Gaps, candidate_table, shapes_of, value_names
from tagger.segment.sentences import LABELS, SentenceSplitter
from tagger.segment.tokens import Tokens
from tagger.training.segmentation.fitting import fit_tagger, parse_templates

_FEWEST_ENDS = 50  # With fewer sentence ends inside paragraphs, the bundled model is kept.
_FREQUENT = 5  # A rarer word is known only by its shape.
_CONTRADICTIONS = 5  # A rule is dropped if it makes this many more errors than the model.
_TEMPLATES = parse_templates(
    """shape-1 shape+1 spacing, shape-2 shape-1 spacing, shape-2 shape-1 shape+1,
    shape-1 shape+1 shape+2, shape-3 shape-2 shape-1, shape+1 shape+2 shape+3,
    shape-1 since, shape-1 until, shape-1 shape_first shape+1, shape-1 shape+1 bracketed,
    word-2, word-2 shape-1, word-2 shape+1, word-1, word-1 shape-2, word-1 shape+1,
    word+1, word+1 shape-1, word+1 shape+1, word+1 shape+2, word+2, word+2 shape-1, word+2 shape+1,
    word_first since""",
    ATTRIBUTES,
)


def learn_sentences(tokens: Tokens, default: SentenceSplitter | None) -> SentenceModel | None:
    """Training goes on from the `default` model, which knows what a small corpus does not show."""
    shapes, spaced = shapes_of(tokens)
    ends = tokens.bounds[tokens.line_breaks[tokens.bounds] < 2]
    unusual = _unusual_candidates(shapes, spaced, ends)
    words = _frequent_words(tokens, default.words if default else [""])
    word_ids = np.array([words.get(word_key(word), 0) for word in tokens.types])
    gaps = Gaps(tokens, shapes, spaced, candidate_table(unusual))
    truth = np.isin(gaps.at, ends)
    if truth.sum() < _FEWEST_ENDS:
        return None

    seen, each = gaps.attributes(word_ids), np.arange(len(truth) + 1, dtype=np.int32)
    columns = [look_up(value_names(name, list(words)), seen[name]) for name in ATTRIBUTES]
    batch = Batch(list(zip([""] * len(truth), *columns, strict=True)), each[:-1], each.astype(int))
    labels, old = Column(LABELS, truth.astype(np.int32)), default.learned.model if default else None
    model = fit_tagger("window", _TEMPLATES, batch, labels, old, dropout=0.3, l1=0.2)

    splitter = SentenceSplitter(SentenceModel(model, unusual, []))
    word_ids = splitter.word_ids(tokens)
    is_right = (splitter.log_odds(gaps, word_ids) > 0) == truth
    overruled = [
        name
        for name, (verdict, applies) in gaps.rules(word_ids).items()
        if is_right[applies].sum() - (truth[applies] == verdict).sum() >= _CONTRADICTIONS
    ]
    return replace(splitter.learned, overruled=overruled)


def _unusual_candidates(shapes: Ints, spaced: Bools, ends: Ints) -> list[tuple[str, str, bool]]:
    """Gaps that end sentences in this corpus alone, as a space between words does in Thai."""
    kinds = zip(
        shapes[ends - 1].tolist(), shapes[ends].tolist(), spaced[ends].tolist(), strict=True
    )
    usual = candidate_table([])
    return [
        (SHAPES[left], SHAPES[right], is_spaced)
        for (left, right, is_spaced), count in Counter(kinds).items()
        if not usual[left, right, int(is_spaced)] and count > 2 + len(ends) / 50
    ]


def _frequent_words(tokens: Tokens, known: list[str]) -> Vocabulary[str]:
    keys, words = Vocabulary[str](), Vocabulary.of(known)
    counts = np.bincount(keys.add(map(word_key, tokens.types))[tokens.type_ids])
    words.add(look_up(list(keys), (counts >= _FREQUENT).nonzero()[0]))
    return words
