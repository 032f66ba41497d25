"""Choosing the templates of a new model."""

from collections.abc import Iterable

from tagger.core.corpus import Corpus
from tagger.errors import TaggerError
from tagger.features.conventions import Conventions
from tagger.features.encoder import Encoder
from tagger.features.extractors import (
    Extractor,
    default_extractors,
    named,
    scripts,
    sort_extractors,
)
from tagger.features.featurizer import Featurizer
from tagger.features.lexicon import Lexicon
from tagger.features.templates import (
    BIAS,
    CUSTOM,
    DENSE,
    EMITTED,
    JOINED,
    MAX_TEMPLATES,
    PAIR,
    PREVIOUS,
)
from tagger.features.vectors import Vectors
from tagger.kernels.matrix import CooMatrix
from tagger.kinds import Kind
from tagger.training.settings import Settings


def new_featurizer(
    kind: Kind,
    settings: Settings,
    corpus: Corpus,
    extractors: Iterable[Extractor] | None = None,
    vectors: Vectors | None = None,
    gazetteers: dict[str, list[str]] | None = None,
    encoder: Encoder | None = None,
) -> Featurizer:
    """A featurizer that has its templates, and has yet to see any words."""
    columns = corpus.feature_columns if kind.reads_features else 0
    conventions = Conventions.learn(corpus)
    if extractors is None:
        extractors = default_extractors(settings.window, columns)
        if conventions.splits_characters:  # Such scripts have no capitals to give a word a shape.
            extractors.append(scripts())
    texts, functions = sort_extractors(extractors)
    if any("emitted[" in text for text in texts):
        raise TaggerError("the attribute `emitted` is the HMM's own; use `word`")
    if not kind.reads_features:
        texts = [EMITTED]
    if not settings.order:  # A window model has no history to read.
        texts = [text for text in texts if text not in (PREVIOUS, PAIR, JOINED)]
    texts = [BIAS, *[PREVIOUS, PAIR][: settings.order], *texts]
    if functions or gazetteers:
        texts.append(CUSTOM)
    if vectors is not None:
        texts += [f"vector[{offset}]" for offset in (-1, 0, 1) if abs(offset) <= settings.window]
    if encoder is not None:
        texts.append(DENSE)
    featurizer = Featurizer(
        list(dict.fromkeys(texts)),
        conventions,
        Lexicon([], CooMatrix.none()),
        feature_columns=columns,
        vectors=vectors,
        gazetteers=gazetteers or {},
        functions=named(functions),
        encoder=encoder,
    )
    if len(featurizer.texts) > MAX_TEMPLATES:
        raise TaggerError(f"more than {MAX_TEMPLATES} templates: use fewer columns or less window")
    for name in featurizer.attributes:
        if name.startswith("column") and int(name.removeprefix("column")) > columns:
            raise TaggerError(f"a template reads {name}; the corpus has {columns} feature columns")
    if vectors is None and featurizer.having("vector"):
        raise TaggerError("a template reads word vectors, but no vectors were given")
    if encoder is None and DENSE in featurizer.templates:
        raise TaggerError("a template reads an encoder, but no `encoder=` was given")
    return featurizer
