"""The word vectors that all the bundled models share. They are the same in any letter case."""

import json
from pathlib import Path

import numpy as np

from tagger.features.vectors import Vectors
from tagger.io.vector_files import read_vectors

PIECES = "google-bert/bert-base-uncased"
WHOLE_WORDS = "en_core_web_lg"
COMMON_WORDS = 60_000
RARE_NAMES = 70_000


def shared_vectors(cache: Path) -> Vectors:
    path = cache / "vectors.npz"
    if not path.exists():
        built = _build()
        np.savez(path, table=built.table, texts=json.dumps([built.words, built.tokenizer]))
    with np.load(path) as saved:
        words, tokenizer = json.loads(saved["texts"].item())
        return Vectors(words, saved["table"], lower_case=True, tokenizer=tokenizer)


def _build() -> Vectors:
    """BERT's word pieces cover any word, and spaCy's vectors know far more names whole.

    Each row joins a word's vector from BERT with spaCy's for `musk` and for `Musk`, and keeps the
    main principal components.
    """
    import spacy

    pieces, vocabulary = read_vectors(PIECES), spacy.load(WHOLE_WORDS, enable=[]).vocab
    # spaCy lists its words from the most frequent down.
    ranks = {vocabulary.strings[key]: rank for rank, key in enumerate(vocabulary.vectors, 1)}
    usual: dict[str, str] = {}
    for word in filter(str.isalpha, ranks):
        usual.setdefault(word.lower(), word)
    by_frequency, listed = list(usual), set(pieces.words)
    names = [word for word in by_frequency[COMMON_WORDS:] if not usual[word].islower()]
    added = [w for w in by_frequency[:COMMON_WORDS] + names[:RARE_NAMES] if w not in listed]
    words = pieces.words + sorted(added)

    tables = [_unit(np.vstack([pieces.table, pieces.of(sorted(added))]))]
    for spell in str.lower, str.capitalize:
        spellings = (spell(w) if spell(w) in ranks else usual.get(w, w) for w in words)
        whole = _unit(np.stack(list(map(vocabulary.get_vector, spellings))))
        known = whole.any(axis=1)
        whole[known] = _unit(whole[known] - whole[known].mean(axis=0))
        tables.append(whole)
    vectors = Vectors.compress(words, np.hstack(tables), True, pieces.tokenizer)

    # The last dimension tells how much more often the word is written with a capital than without.
    lower, capital = (
        np.array([ranks.get(spell(word), len(ranks)) for word in words])
        for spell in (str.lower, str.capitalize)
    )
    vectors.table[:, -1] = np.rint(6 * np.log(lower / capital).clip(-3, 3))
    return vectors


def _unit(table: np.ndarray) -> np.ndarray:
    return table / (np.linalg.norm(table, axis=1, keepdims=True) + 1e-12)
