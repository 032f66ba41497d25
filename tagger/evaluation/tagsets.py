"""Refusing to score one tag set against another, which would give a meaningless figure."""

from collections.abc import Sequence

import numpy as np

from tagger.core.corpus import Corpus
from tagger.core.spans import OUTSIDE, Scheme, parse_label
from tagger.errors import TaggerError
from tagger.evaluation.tables import clip
from tagger.evaluation.tagging import gold_scheme

_SHOWN = 20


def unknown_share(corpus: Corpus, labels: Sequence[str], scheme: Scheme | None) -> float:
    """The share of the corpus's tokens whose tag, or type of span, is not among `labels`."""
    spans = scheme is not None and gold_scheme(corpus, scheme) is not None
    names = [parse_label(label)[1] if spans else label for label in (*corpus.labels, *labels)]
    known = set(names[len(corpus.labels) :])
    unknown = [name not in known for name in names[: len(corpus.labels)]]
    # Any two sets of entity labels agree on most tokens, which are outside.
    counts = np.bincount(corpus.label_ids, minlength=len(corpus.labels))
    counts[[label in OUTSIDE for label in corpus.labels]] = 0
    return float(counts[unknown].sum() / max(counts.sum(), 1))


def check_tag_set(gold: Corpus, labels: Sequence[str], scheme: Scheme | None, owner: str) -> None:
    """Refuse gold data whose tags are mostly not among the `labels` of `owner`."""
    share = unknown_share(gold, labels, scheme)
    if share > 0.5:
        commonest = np.argsort(-np.bincount(gold.label_ids), kind="stable")
        raise TaggerError(
            f"{share:.0%} of the gold tags are unknown to {owner}, so the tag sets differ.\n"
            f"  gold: {_listed([gold.labels[i] for i in commonest])}\n"
            f"  {owner}: {_listed(labels)}\n"
            "Choose the gold column with --label, map its tags with --tagset, "
            "or use a tagger trained on these tags."
        )


def _listed(labels: Sequence[str]) -> str:
    more = f" and {len(labels) - _SHOWN} more" if len(labels) > _SHOWN else ""
    return " ".join(map(clip, labels[:_SHOWN])) + more
