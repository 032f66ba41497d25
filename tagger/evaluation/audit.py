"""Finding the labels of a corpus that are likely to be wrong.

A model that was trained on a label has learned it, right or wrong. So each sentence is tagged by
a model of the other sentences, and the labels that it finds least probable are the suspects.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np

from tagger.api.encoding import encoded
from tagger.api.model import Tagger
from tagger.api.progress import progress_bar
from tagger.api.train import train
from tagger.core.arrays import Ints
from tagger.core.batch import word_of
from tagger.core.corpus import UNNAMED, Corpus, Sentences
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.evaluation.prediction import only_column, scheme_of
from tagger.evaluation.splits import Experiment, sentence_numbers
from tagger.io.reading import as_corpus, as_training_corpus, certain_sentences
from tagger.kinds import kind_named

FOLDS = 5


class Suspect(TypedDict):
    """A label that is likely to be wrong. The token is `corpus[sentence][position]`."""

    file: str | None
    line: int | None
    word: str
    label: str
    suggested: str
    confidence: float
    """How far the model prefers its suggestion: P(suggested) / (P(suggested) + P(label))."""
    sentence: int
    position: int


def audit(
    corpus: Sentences,
    kind: str | None = None,
    *,
    folds: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> list[Suspect]:
    """The labels that a model of the rest of the corpus would change, surest first.

    Args:
        corpus: A corpus, or sentences of (word, tag) pairs. Its first column is audited.
        kind: A kind that gives probabilities. By default "crf" for spans, and otherwise "memm".
        folds: How many parts to divide the sentences into, and so models to train. By default, 5.
        progress: Whether to show a progress bar in a terminal.
        **settings: Keywords of `tagger.train`.
    """
    given = as_training_corpus(corpus)
    data = as_corpus(given)
    # Without its text and its other columns, training learns nothing but these labels.
    data = replace(only_column(data, next(iter(data.columns))), text=None)
    different = sentence_numbers(data)[data.lengths > 0]
    if len(np.unique(different)) < 2:
        raise TaggerError("an audit needs at least two different sentences")
    if data.column == "lemma":
        raise TaggerError("an audit checks tags, not lemmas: choose their column with `label=`")
    data = data.relabelled(data.labels, data.label_ids, UNNAMED)
    kind = kind or ("crf" if scheme_of(data) else "memm")
    kind_named(kind).check_probabilistic()
    folds = min(FOLDS, int(different.max()) + 1) if folds is None else folds

    suspects: list[tuple[float, int, str]] = []
    with (
        encoded(settings.get("encoder"), [data], progress),
        progress_bar("Auditing", folds, progress) as advance,
    ):
        for fold in Experiment.cross_validated(data, folds).folds:
            model = train(data.take(fold.train), kind, progress=False, **settings)
            suspects += [(odds, fold.test_tokens[i], x) for odds, i, x in _doubts(model, fold.test)]
            advance()
    return _located(data, sorted(suspects), certain_sentences(given))


def _doubts(model: Tagger, test: Corpus) -> Iterator[tuple[float, int, str]]:
    """Where another label is likelier: P(own label) / P(that label), the word, and that label."""
    own = Vocabulary.of(model.labels).add(test.labels)[test.label_ids].clip(max=len(model.labels))
    for words, lattice in model.decoder.lattices(test):
        # The column of zeros is for a label that occurs in no other fold.
        marginals = np.pad(model.decoder.marginals(lattice), [(0, 0), (0, 1)])
        odds = marginals[np.arange(len(marginals)), own[words]] / marginals.max(axis=1)
        for i in np.flatnonzero(odds < 1):
            yield float(odds[i]), words.start + i, model.labels[marginals[i].argmax()]


def _located(corpus: Corpus, doubts: list[tuple[float, int, str]], numbers: Ints) -> list[Suspect]:
    """`numbers` has each sentence's index in the corpus as the user gave it."""
    files = corpus.documents
    file_numbers = files.of_sentences() if files else np.zeros(0, int)
    suspects = []
    for odds, token, suggested in doubts:
        sentence = int(corpus.sentence_of(np.array(token)))
        suspects.append(
            Suspect(
                file=files.ids[file_numbers[sentence]] if files else None,
                line=None if corpus.lines is None else int(corpus.lines[token]) or None,
                word=word_of(corpus.types[corpus.type_ids[token]]),
                label=corpus.labels[corpus.label_ids[token]],
                suggested=suggested,
                confidence=1 / (1 + odds),
                sentence=int(numbers[sentence]),
                position=int(token - corpus.bounds[sentence]),
            )
        )
    return suspects
