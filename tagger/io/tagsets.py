"""Renaming a corpus's labels: to the universal tag set, or from numbers to names."""

import unicodedata
import warnings
from collections.abc import Sequence

import numpy as np

from tagger.core.corpus import UNNAMED, Corpus
from tagger.core.uncertain import UNKNOWN
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError, TaggerWarning
from tagger.io import nltk_data
from tagger.io.sources import open_lines


def to_universal(corpus: Corpus) -> Corpus:
    """Map the tags by whichever of NLTK's tables covers the most tokens."""
    counts = np.bincount(corpus.label_ids, minlength=len(corpus.labels))
    tables = [table | {UNKNOWN: UNKNOWN} for table in _tables()]
    mappings = [[x.get(tag, x.get(tag.upper())) for tag in corpus.labels] for x in tables]
    mapped = max(mappings, key=lambda tags: counts[[tag is not None for tag in tags]].sum())
    missing = [i for i in np.argsort(-counts, kind="stable").tolist() if mapped[i] is None]
    shown = ", ".join(f"{corpus.labels[i]} ({counts[i]:,})" for i in missing[:20])
    shown += f" and {len(missing) - 20} more" if len(missing) > 20 else ""
    if counts[missing].sum() > 0.1 * corpus.token_count:
        raise TaggerError(
            f"{corpus.name}: no table maps these tags to the universal tag set: {shown}; "
            "leave out `tagset=`"
        )
    if missing:
        message = f"{corpus.name}: tags with no universal mapping became X: {shown}"
        warnings.warn(message, TaggerWarning, stacklevel=3)
    return _renamed(corpus, [tag or "X" for tag in mapped])


def name_numbers(corpus: Corpus, names: Sequence[str]) -> Corpus:
    """Replace the label `0` by the first name, and so on."""
    table = {str(number): name for number, name in enumerate(names)} | {UNKNOWN: UNKNOWN}
    for label in corpus.labels:
        if not table.get(label):
            raise TaggerError(
                f"{corpus.name}: `label_names=` names the labels 0 to {len(names) - 1}, "
                f"but not {label!r:.40}"
            )
    return _renamed(corpus, [table[label] for label in corpus.labels])


def with_unknown(corpus: Corpus, label: str | None) -> Corpus:
    """Mark this label as standing for one that is not known."""
    _, *others = corpus.columns.items()
    for name, column in others:
        if label in column.labels and label != "_":  # That means none, as in no features.
            raise TaggerError(
                f"{corpus.name} has the unknown label in {name}, but unknown labels can train only "
                "one column of tags: choose it with `label=`"
            )
    if label not in corpus.labels:
        return corpus
    return _renamed(corpus, [UNKNOWN if own == label else own for own in corpus.labels], column="")


def composed(corpus: Corpus) -> Corpus:
    """Make one label of those that differ only in how an accent is encoded."""
    names = [unicodedata.normalize("NFC", label) for label in corpus.labels]
    if names == corpus.labels:
        return corpus
    return _renamed(corpus, names, column="")


def _renamed(corpus: Corpus, names: Sequence[str], column: str = UNNAMED) -> Corpus:
    labels = Vocabulary[str]()
    label_ids = labels.add(names)[corpus.label_ids]
    return corpus.relabelled(list(labels), label_ids, column)


def _tables() -> list[dict[str, str]]:
    """Penn's first, so that it wins a tie."""
    folder = nltk_data.find(nltk_data.UNIVERSAL_TAGSET)
    paths = nltk_data.files_matching(folder, r".*\.map") if folder else []
    if not paths:
        raise TaggerError(
            "the universal tag set's tables are not installed; "
            "get them with: tagger corpora fetch universal_tagset"
        )
    tables = []
    for path in sorted(paths, key=lambda path: (path.name != "en-ptb.map", path.name[:2] != "en")):
        with open_lines(path) as lines:
            tables.append(dict(line.strip().partition("\t")[::2] for line in lines))
    return [*tables, {tag: tag for tag in tables[0].values()}]
