"""Refusing to score what would give a meaningless figure."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from tagger.core.batch import word_of
from tagger.core.corpus import Corpus
from tagger.core.display import clip, counted
from tagger.core.spans import Scheme, parse_label
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.evaluation.prediction import gold_scheme, scheme_of, words_of

_SHOWN = 20


def unknown_share(corpus: Corpus, labels: Sequence[str], scheme: Scheme | None) -> float:
    """The share of the corpus's tokens whose tag, or type of span, is not among `labels`."""
    own = gold_scheme(corpus, scheme)
    names = [parse_label(x)[1] if scheme and own else x for x in (*corpus.labels, *labels)]
    known = set(names[len(corpus.labels) :])
    unknown = [name not in known for name in names[: len(corpus.labels)]]
    # Any two sets of entity labels agree on most tokens, which are outside.
    counts = np.bincount(corpus.label_ids, minlength=len(corpus.labels))
    counts[[label == (own.outside if own else "O") for label in corpus.labels]] = 0
    return float(counts[unknown].sum() / max(counts.sum(), 1))


def has_same_tag_set(output: Corpus, gold: Corpus) -> bool:
    """A poor tagger may use few of the gold tags; one with another tag set uses few but its own."""
    return (
        unknown_share(output, gold.labels, scheme_of(gold)) <= 0.5
        or unknown_share(gold, output.labels, scheme_of(output)) <= 0.5
    )


def check_tag_set(gold: Corpus, labels: Sequence[str], scheme: Scheme | None, owner: str) -> None:
    """Refuse gold data whose tags are mostly not among the `labels` of `owner`."""
    if gold.column != "lemma" and (share := unknown_share(gold, labels, scheme)) > 0.5:
        commonest = np.argsort(-np.bincount(gold.label_ids), kind="stable")
        raise TaggerError(
            f"{share:.0%} of the gold tags are unknown to {owner}, so the tag sets differ.\n"
            f"  gold: {_first_few([gold.labels[i] for i in commonest])}\n"
            f"  {owner}: {_first_few(labels)}\n"
            "Choose the gold column with `label=`, map its tags with `tagset=`, "
            "or use a tagger trained on these tags."
        )


def check_feature_columns(feature_columns: int, gold: Corpus) -> None:
    if feature_columns not in (0, gold.feature_columns):
        raise TaggerError(
            f"the model needs {counted(feature_columns, 'feature column')} beside each word, and "
            f"the test data was read with {gold.feature_columns}; "
            "name the same columns as in training with `feature_columns=`"
        )


def check_same_words(gold: Corpus, other: Corpus, name: str) -> None:
    """Refuse answers for other tokens than the gold's. Sentence breaks may differ."""
    numbers = Vocabulary[str]()
    ours, theirs = (
        numbers.add(unicodedata.normalize("NFC", word_of(seen)) for seen in c.types)[c.type_ids]
        for c in (gold, other)
    )
    common = min(len(ours), len(theirs))
    differing = np.flatnonzero(ours[:common] != theirs[:common])
    if len(differing) or len(ours) != len(theirs):
        token = int(differing[0]) if len(differing) else common
        advice = ", or score it with `raw=True`" if gold.text and other.text else ""
        raise TaggerError(
            f"{name} does not have the same tokens as the gold data:\n"
            f"  gold:      {_place(gold, token)}\n"
            f"  predicted: {_place(other, token)}\n"
            f"Give the other tool the gold tokens, so that it does not tokenize for itself{advice}."
        )


def _place(corpus: Corpus, token: int) -> str:
    if token == corpus.token_count:
        return f"ends after {counted(len(corpus), 'sentence')}, {counted(token, 'token')}"
    sentence = int(corpus.sentence_of(np.array(token)))
    start = int(corpus.bounds[sentence])
    *before, word = map(clip, words_of(corpus, max(start, token - 4), token + 1))
    after = f", after {' '.join(before)!r}" if before else ""
    return f"sentence {sentence + 1}, token {token - start + 1} is {word!r}{after}"


def _first_few(labels: Sequence[str]) -> str:
    more = f" and {len(labels) - _SHOWN} more" if len(labels) > _SHOWN else ""
    return " ".join(map(clip, labels[:_SHOWN])) + more
