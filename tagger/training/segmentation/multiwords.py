"""Learning which tokens of a corpus are several words, and the patterns that they follow."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher

import numpy as np

from tagger.core.arrays import Ints
from tagger.core.batch import Batch, Column
from tagger.core.vocabulary import Vocabulary
from tagger.models.segmentation import MultiwordModel, Pattern
from tagger.segment.chunks import word_key
from tagger.segment.multiwords import (
    COLUMNS,
    CONTEXT,
    LABELS,
    LISTED,
    REACH,
    SHORTEST_STEM,
    WHOLE,
    Readings,
)
from tagger.segment.tokens import Tokens
from tagger.training.segmentation.fitting import fit_tagger, parse_templates

# A pattern must divide this many distinct tokens, and this share of those that it fits.
_FEWEST_FORMS, _LEAST_SHARE = 3, 0.05
_MOST_PATTERNS = 100
_TEMPLATES = parse_templates(
    """lower, shape, lowertags, shortest, longest, shortest lowertags,
    prefix1, prefix2, prefix3, prefix4, suffix1, suffix2, suffix3, suffix4, suffix5,
    lower[-2], lower[-1], lower[1], lower[2], suffix2[-1], suffix2[1], prefix1[1],
    lower[-2] lower, lower[-1] lower, lower lower[1], lower shape[1],
    suffix1[-1] lower, suffix2[-1] lower, suffix3[-1] lower""",
    COLUMNS,
)


def learn_multiwords(
    tokens: Tokens, words: list[str], starts: Ints, shares_offsets: bool
) -> MultiwordModel | None:
    """`tokens` are the corpus's own, and each of its `words` lies in the one where it `starts`."""
    firsts = np.append(starts.searchsorted(tokens.starts), len(starts))
    several = (np.diff(firsts) > 1).nonzero()[0].tolist()
    if not several:
        return None
    truth = {i: word_key("\t".join(words[firsts[i] : firsts[i + 1]])) for i in several}
    divided = Counter((word_key(tokens.word(i)), reading) for i, reading in truth.items())
    whole = set(map(word_key, tokens.types.distinct(np.delete(tokens.type_ids, several))[0]))
    patterns = _productive_patterns(divided, whole.union(key for key, _ in divided))
    by_pattern, listed = Readings(patterns, {}), dict[str, str]()
    for (key, reading), _ in divided.most_common():
        if reading not in by_pattern.of(key).values():
            listed.setdefault(key, reading)
    readings = Readings(patterns, listed)

    labels = Vocabulary.of([*LABELS, *map(str, range(len(patterns)))])
    label_ids = tokens.values(lambda token: labels[WHOLE if readings.of(token) else CONTEXT])
    for i, reading in truth.items():
        options = readings.of(tokens.word(i))
        label_ids[i] = labels[next((x for x in options if options[x] == reading), LISTED)]
    sources = defaultdict(set)
    for key, reading in [*divided, *zip(whole, whole, strict=True)]:
        for word in reading.split("\t"):
            sources[word].add(key)

    def observed(token: str) -> tuple[str, ...]:
        """A word counts as known only if another token has it, as would be so in new text."""
        own = {word_key(token)}
        return readings.observed(token, lambda word: word in sources and sources[word] != own)

    near, bounds = tokens.around((label_ids != labels[CONTEXT]).nonzero()[0], REACH)
    types, type_ids = tokens.types.distinct(tokens.type_ids[near])
    seen = Batch(list(map(observed, types)), type_ids, bounds)
    model = fit_tagger("window", _TEMPLATES, seen, Column(list(labels), label_ids[near]))
    never_whole = frozenset(key for key, _ in divided) - whole
    known = frozenset(sources if patterns else ())
    return MultiwordModel(model, patterns, listed, never_whole, known, shares_offsets)


def _productive_patterns(divided: Iterable[tuple[str, str]], keys: set[str]) -> list[Pattern]:
    counts = Counter[Pattern]()
    for key, reading in divided:
        # The stem is the longest stretch that the token shares with the longest of its words.
        host = max(reading.split("\t"), key=len)
        at, to, size = SequenceMatcher(None, key, host, autojunk=False).find_longest_match()
        to += f"\t{reading}\t".index(f"\t{host}\t")
        if SHORTEST_STEM <= size < len(key):
            counts[Pattern(key[:at], key[at + size :], reading[:to], reading[to + size :])] += 1
    patterns = [pattern for pattern, count in counts.most_common() if count >= _FEWEST_FORMS]
    readings = Readings(patterns, {})
    fits = Counter(patterns[int(label)] for key in keys for label in readings.of(key))
    return [x for x in patterns if counts[x] >= fits[x] * _LEAST_SHARE][:_MOST_PATTERNS]
