"""Scoring a model, or another tool's output, against gold data."""

from dataclasses import replace

from tagger.api.model import Tagger
from tagger.core.arrays import Bools
from tagger.core.batch import word_of
from tagger.core.corpus import Corpus, Sentences
from tagger.errors import TaggerError
from tagger.evaluation.metrics import Evaluation, measure
from tagger.evaluation.tables import clip, counted
from tagger.evaluation.tagging import Tagging, check_same_words, scheme_of
from tagger.evaluation.tagsets import check_tag_set, unknown_share
from tagger.io.reading import as_corpus

PREDICTED = "predicted"


def evaluate(model: Tagger | Sentences, test: Sentences, *, greedy: bool = False) -> Evaluation:
    """Score a model on gold sentences of (word, tag) pairs.

    In place of a model, pass the same sentences as another tool has tagged them.
    With `greedy`, the model decides each tag for good from left to right.
    """
    gold = gold_corpus(test)
    if isinstance(model, str):
        raise TaggerError(f"expected a model, not {model!r:.60}; pass it to tagger.load first")
    if not isinstance(model, Tagger):
        output = as_corpus(model)
        name = clip(output.name, 200) or PREDICTED
        return measure(line_up(output, gold, name), None, name, PREDICTED)
    check_tag_set(gold, model.labels, model.scheme, "the model")
    check_feature_columns(model.feature_columns, gold)
    label_ids = model.decoder.predict(gold, greedy=greedy).label_ids
    tagging = Tagging.of(gold, model.labels, label_ids, model.scheme)
    result = measure(tagging, known_tokens(model, gold), model.name, model.kind)
    return replace(result, settings=model.settings)


def gold_corpus(test: Sentences) -> Corpus:
    gold = as_corpus(test)
    if not gold.token_count:
        raise TaggerError(f"{gold.name or 'the test data'} has no tagged tokens")
    return gold


def line_up(output: Corpus, gold: Corpus, name: str) -> Tagging:
    """Another tool's output as a tagging of the gold data."""
    check_same_words(gold, output, name)
    scheme = scheme_of(output)
    # A poor tagger may use few of the gold tags; one with another tag set uses few but its own.
    if unknown_share(output, gold.labels, scheme_of(gold)) > 0.5:
        check_tag_set(gold, output.labels, scheme, name)
    return Tagging.of(gold, output.labels, output.label_ids, scheme)


def check_feature_columns(feature_columns: int, gold: Corpus) -> None:
    if feature_columns not in (0, gold.feature_columns):
        raise TaggerError(
            f"the model needs {counted(feature_columns, 'feature column')} beside each word, and "
            f"the test data was read with {gold.feature_columns}; "
            "name the same columns as in training with --feature-columns"
        )


def known_tokens(model: Tagger, gold: Corpus) -> Bools:
    return model.knows(map(word_of, gold.types))[gold.type_ids]
