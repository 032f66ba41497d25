"""Training one of the segmenter's taggers."""

from collections.abc import Sequence

import numpy as np

from tagger.core.arrays import Ints
from tagger.core.batch import Batch, Column
from tagger.core.corpus import UNNAMED, Corpus
from tagger.features.conventions import Conventions
from tagger.features.featurizer import Featurizer
from tagger.features.lexicon import Lexicon
from tagger.features.templates import BIAS, PREVIOUS
from tagger.kernels.matrix import CooMatrix
from tagger.kinds import KINDS
from tagger.models.model import Model
from tagger.training.fit import fit
from tagger.training.settings import settings_for

_TOKENS_TO_SEE = 70_000  # More epochs than it takes to see this many gain little on dev sets.


def parse_templates(templates: str, columns: Sequence[str]) -> list[str]:
    """Templates that commas part, in which feature columns go by name and `[0]` may be left out."""

    def spelled(part: str) -> str:
        name, _, offset = part.removesuffix("]").partition("[")
        return f"{f'column{columns.index(name) + 1}' if name in columns else name}[{offset or 0}]"

    return [" ".join(map(spelled, template.split())) for template in templates.split(",")]


def tag_ranks(corpus: Corpus) -> Ints:
    """For each word, the rank by frequency of its UPOS, or else of its first label."""
    label_ids = corpus.columns["upos"].label_ids if "upos" in corpus.columns else corpus.label_ids
    ranks: Ints = (-np.bincount(label_ids)).argsort(kind="stable").argsort()
    return ranks[label_ids]


def fit_tagger(
    kind_name: str, templates: list[str], seen: Batch, labels: Column, **settings: float
) -> Model:
    """A model of the labels, from these templates."""
    kind, corpus = (
        KINDS[kind_name],
        Corpus(seen.types, seen.type_ids, seen.bounds, {UNNAMED: labels}),
    )
    blank = Featurizer(
        [BIAS, *[PREVIOUS] * kind.orders[0], *templates],
        Conventions(),
        Lexicon([], CooMatrix.none()),
        feature_columns=seen.feature_columns,
    )
    epochs = min(max(_TOKENS_TO_SEE // corpus.token_count, 4), 20)
    chosen = settings_for(kind, {"epochs": epochs, **settings}, corpus.token_count)
    return fit(kind, chosen, blank, corpus)
