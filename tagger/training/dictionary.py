"""Training with a dictionary: each of its entries becomes a sentence of one word.

The entries teach the model what words of each tag look like, and they enter its lexicon, from
which the model reads the usual tags of a word and of its neighbours.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tagger.core.arrays import bounds_from
from tagger.core.batch import Column, Observation
from tagger.core.corpus import Corpus
from tagger.core.spans import parse_label
from tagger.core.tagset import TagSet
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.features.featurizer import Featurizer
from tagger.limits import MAX_TAGS

_FEWEST_TOKENS = 200  # A smaller corpus shows too few of its tags to be compared with.


def with_dictionary(
    featurizer: Featurizer, corpus: Corpus, entries: Mapping[str, set[str]], old: TagSet | None
) -> tuple[Featurizer, Corpus]:
    """The featurizer with the entries' words in its dictionary, and the corpus to train on."""
    words = dict.fromkeys(featurizer.dictionary + featurizer.conventions.plain(list(entries)))
    return replace(featurizer, dictionary=list(words)), _with_entries(corpus, entries, old)


def _with_entries(corpus: Corpus, entries: Mapping[str, set[str]], old: TagSet | None) -> Corpus:
    """The corpus with the entries spread evenly among its sentences.

    Training hides each stretch of the corpus from the lexicon in turn. Spread out, a tenth of the
    dictionary is hidden with each stretch, so that the model still meets words that are not listed.
    """
    tagset = TagSet.of(corpus.labels, corpus.label_ids, corpus.bounds, old)
    words = list(entries)
    words = [words[i] for i in np.random.default_rng(0).permutation(len(words))]
    pairs = [(word, x) for word in words for x in sorted(_labels(word, entries[word], tagset))]
    _check_tags([label for _, label in pairs], tagset, corpus)
    blanks = ("",) * corpus.feature_columns
    types, labels = Vocabulary[Observation](), Vocabulary[str]()
    type_ids = types.add((word, *blanks) if blanks else word for word, _ in pairs)
    label_ids = labels.add(label for _, label in pairs)
    column = {next(iter(corpus.columns)): Column(list(labels), label_ids)}
    listed = Corpus(list(types), type_ids, bounds_from(np.ones(len(pairs), int)), column)
    places = np.append(np.arange(len(corpus)) / len(corpus), type_ids / len(types))
    joined = Corpus.join([replace(corpus, text=None), listed])
    return joined.take(np.argsort(places, kind="stable"))


def _labels(word: str, tags: set[str], tagset: TagSet) -> set[str]:
    """In a model of spans an entry names a type, and is trained as a span of one word."""
    if (scheme := tagset.scheme) is None:
        return tags
    if " " in word:
        raise TaggerError(
            f"`lexicon=` lists single words, and {word!r:.40} is a phrase: "
            "give lists of names as `gazetteers=`, or as rules when tagging"
        )
    parsed = map(parse_label, tags)
    return {scheme.outside if x == "O" else scheme.label(scheme.letters[-1], y) for x, y in parsed}


def _check_tags(labels: list[str], tagset: TagSet, corpus: Corpus) -> None:
    """A few new tags are welcome. Many show another tag set, or columns in another order."""
    known = set(tagset.labels)
    foreign = [label for label in labels if label not in known]
    distinct = list(dict.fromkeys(foreign))
    many = len(distinct) >= 3 and 3 * len(foreign) > len(labels)
    if (many and corpus.token_count >= _FEWEST_TOKENS) or len(distinct) > MAX_TAGS:
        raise TaggerError(
            "the dictionary has other tags than the corpus; each of its lines is a word, a tab "
            f"and a tag.\n  only in the dictionary: {' '.join(distinct):.200}\n"
            f"  in the corpus: {' '.join(tagset.labels):.200}"
        )
