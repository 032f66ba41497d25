"""Scoring a model, or another tool's output, against gold data."""

import warnings
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tagger.api.encoding import encoded
from tagger.api.model import Tagger
from tagger.core.arrays import Bools
from tagger.core.batch import NO_OFFSET, Batch, Column
from tagger.core.corpus import Corpus, Sentences
from tagger.core.display import clip, counted
from tagger.core.spans import Scheme
from tagger.errors import TaggerError, TaggerWarning
from tagger.evaluation import checks
from tagger.evaluation.alignment import Alignment, moved_onto, with_own_text
from tagger.evaluation.metrics import Evaluation, measure
from tagger.evaluation.prediction import Prediction, only_column, scheme_of
from tagger.io.reading import as_corpus

PREDICTED = "predicted"


def evaluate(
    model: Tagger | Sentences, test: Sentences, *, greedy: bool = False, raw: bool | None = None
) -> Evaluation:
    """Score a model on gold sentences, in each column that both have.

    Args:
        model: A tagger, or the test sentences as another tool has tagged them.
        test: A corpus, or sentences of (word, tag) pairs.
        greedy: Decide each tag for good from left to right, without Viterbi.
        raw: Start from the corpus's raw text, so that mistakes in dividing it count too.
            This is the default for records of text and spans, which have no gold tokens.
    """
    gold = gold_corpus(test)
    if isinstance(model, str):
        raise TaggerError(f"expected a model, not {model!r:.60}; pass it to tagger.load first")
    if not isinstance(model, Tagger):
        output = as_corpus(model)
        name = clip(output.name, 200) or PREDICTED
        return measure(line_up(output, gold, name, raw), None, name, PREDICTED)

    checks.check_feature_columns(model.feature_columns, gold)
    if raw and model.feature_columns:
        raise TaggerError("raw text lacks the model's feature columns: leave out `raw=True`")
    raw = is_span_records(gold) and not model.feature_columns if raw is None else raw
    gold = _sentences_with_text(gold) if raw else gold
    with encoded(None if raw else model.encoder, [gold], progress=True):
        predictions = predict(model, gold, model.scheme, greedy, raw, owner="the model")
    result = measure(predictions, known_tokens(model, gold), model.name, model.kind)
    return replace(result, settings=model.settings)


def gold_corpus(test: Sentences) -> Corpus:
    gold = as_corpus(test)
    if not gold.token_count:
        raise TaggerError(f"{gold.name or 'the test data'} has no tagged tokens")
    return gold


def is_span_records(corpus: Corpus) -> bool:
    """Whether the corpus was raw text, and its tokens are only those that the reader made."""
    return bool(corpus.text and not corpus.text.is_gold and NO_OFFSET not in corpus.text.start)


def predict(
    model: Tagger, gold: Corpus, scheme: Scheme | None, greedy: bool, raw: bool, owner: str = ""
) -> list[Prediction]:
    """Tag the gold words or the raw text. If an `owner` is named, its tag set is checked."""
    batch, alignment = Batch(gold.types, gold.type_ids, gold.bounds), None
    if raw:
        gold = with_own_text(gold)
        assert gold.text is not None
        batch = model.segmenter.segment([gold.text.string])
        alignment = Alignment.of(gold, batch)
    pairs = _paired(gold, model.annotate(batch, greedy=greedy).columns, scheme)
    if owner:
        checks.check_tag_set(pairs[0][0], pairs[0][1].labels, scheme, owner)
    return [Prediction.of(truth, column, scheme, alignment) for truth, column in pairs]


def line_up(output: Corpus, gold: Corpus, name: str, raw: bool | None = None) -> list[Prediction]:
    """Another tool's output, set against the gold data."""
    alignment = None
    if raw or (raw is None and is_span_records(gold) and output.text):
        gold = with_own_text(_sentences_with_text(gold))
        output = moved_onto(gold, with_own_text(_sentences_with_text(output)))
        alignment = Alignment.of(gold, output)
    else:
        checks.check_same_words(gold, output, name)
    pairs = _paired(gold, output.columns, scheme_of(output))
    predictions: list[Prediction] = []
    for truth, column in pairs:
        answers = replace(output, columns={next(iter(truth.columns)): column})
        if not predictions and not checks.has_same_tag_set(answers, truth):
            checks.check_tag_set(truth, column.labels, scheme_of(answers), name)
        if column.strings() == truth.columns[next(iter(truth.columns))].strings():
            message = f"{name} has exactly the gold {truth.column or 'labels'}: are they a copy?"
            warnings.warn(message, TaggerWarning, stacklevel=3)
        predictions.append(Prediction.of(truth, column, scheme_of(answers), alignment))
    return predictions


def known_tokens(model: Tagger, gold: Corpus) -> Bools:
    return model.knows(gold.type_words())[gold.type_ids]


def _paired(
    gold: Corpus, columns: Mapping[str, Column], scheme: Scheme | None
) -> list[tuple[Corpus, Column]]:
    """Each column with the gold of the same name, or else the likeliest with the first gold."""
    if shared := [name for name in columns if name in gold.columns]:
        return [(only_column(gold, name), columns[name]) for name in shared]
    likeliest = min(columns.values(), key=lambda x: checks.unknown_share(gold, x.labels, scheme))
    return [(only_column(gold, next(iter(gold.columns))), likeliest)]


def _sentences_with_text(corpus: Corpus) -> Corpus:
    if corpus.text is None:
        raise TaggerError(
            f"{corpus.name or 'the data'} has no raw text, as CoNLL-U has in its `# text` lines: "
            "leave out `raw=True`"
        )
    lacking = np.unique(corpus.sentence_of(np.flatnonzero(corpus.text.start == NO_OFFSET)))
    if not len(lacking):
        return corpus
    message = f"{corpus.name}: left out {counted(len(lacking), 'sentence')} with no raw text"
    warnings.warn(message, TaggerWarning, stacklevel=3)
    return gold_corpus(corpus.take(np.delete(np.arange(len(corpus)), lacking)))
