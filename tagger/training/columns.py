"""Training for several columns: which one the main model learns, and the stages after it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.core.batch import Column, look_up
from tagger.core.corpus import Corpus
from tagger.core.uncertain import is_uncertain
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.kinds import KINDS
from tagger.limits import MAX_TAGS
from tagger.models.analyzer import LEMMA, Analyzer, Stage, with_decisions
from tagger.models.lemmatizer import lower, plain
from tagger.models.model import Model
from tagger.models.pipeline import Pipeline
from tagger.training.fit import fit
from tagger.training.lemmas import fit_lemmatizer
from tagger.training.settings import settings_for
from tagger.training.templates import new_featurizer

_INFLECTED = "inflected"
"""The main model's column where no part of speech can be: whether a word differs from its lemma."""

_MOST_MAIN_TAGS = 255
_MOST_STAGE_LABELS = 63
_MOST_STAGES = 8
_NEGLIGIBLE = 0.0005  # No stage is added for a smaller share of the words.
_UNSEEN_FOR_A_WORD = 0.2

# Column 1 is the main model's tag, and column 2 the group of analyses so far.
_STAGE_TEMPLATES = [
    *("column2[0]", "lower[0]", "lower[0] column2[0]", "shape[0] column1[0]"),
    *("lowertags[0]", "lowertags[0] column2[0]"),
    *(f"prefix{n}[0]" for n in (2, 3, 4)),
    *(f"suffix{n}[0]" for n in (1, 2, 3, 4, 5, 6)),
    *(f"suffix{n}[0] column1[0]" for n in (1, 2, 3, 4)),
    *(f"stem{n}[0] suffix{n}[0]" for n in (1, 2, 3)),
    *("lower[-1]", "lower[1]", "suffix2[-1]", "suffix2[1]"),
    *("lowertags[1]", "column1[0] lowertags[1]"),
    *("lower[-1] column1[0]", "lower[-1] lower[0]", "lower[0] lower[1]"),
    *("column2[-1] column1[0]", "column1[0] column2[1]"),
    *("column1[-2] column1[-1] column1[0]", "column1[0] column1[1] column1[2]"),
]


def needs_analyzer(corpus: Corpus) -> bool:
    """Whether the corpus's labels are more than one model can have as its tags."""
    return len(corpus.columns) > 1 or corpus.column == LEMMA or len(corpus.labels) > MAX_TAGS


def check_continuation(old: Pipeline, corpus: Corpus) -> None:
    """Of a model of several columns, only the main model can go on."""
    main = old.model.data.get("column")
    if needs_analyzer(corpus) or main == _INFLECTED or corpus.column not in (None, main):
        raise TaggerError(
            "`init=` can teach a model of several columns more of its first column of tags, but "
            "not more features or lemmas: train on the old corpus and the new one together"
        )


def check_no_new_tags(old: Model, model: Model) -> None:
    """The stages after the main model know only its old tags."""
    if new := sorted(set(model.tagset.labels) - set(old.tagset.labels)):
        raise TaggerError(
            f"the old model has no features or lemmas for the tags {' '.join(new):.200}: "
            "go on from a model of one column, or train on both corpora together"
        )


def main_column(corpus: Corpus) -> str:
    """The first listed column of parts of speech that has few enough tags."""
    if others := corpus.columns.keys() - {"upos", "xpos", "feats", LEMMA}:
        raise TaggerError(
            f"one model gives upos, xpos, feats and lemma: train another for {min(others)}, "
            "and tag with both"
        )
    if is_uncertain(corpus.labels).any():
        raise TaggerError("unknown labels can train one column of tags: choose it with `label=`")
    names = [name for name in corpus.columns if name in ("upos", "xpos")]
    fitting = (name for name in names if len(corpus.columns[name].labels) <= _MOST_MAIN_TAGS)
    return next(fitting, _INFLECTED)


def with_only(corpus: Corpus, name: str) -> Corpus:
    """The corpus with one column: that of the main model."""
    if name != _INFLECTED:
        if corpus.column is None:  # Plain pairs of word and tag.
            return corpus
        if name not in corpus.columns:
            raise TaggerError(
                f"the dev corpus has no {name} column: read it with the same `label=`"
            )
        return replace(corpus, columns={name: corpus.columns[name]})
    words = corpus.words()
    lemmas = corpus.columns[LEMMA].strings() if LEMMA in corpus.columns else words
    pairs = zip(map(lower, words), map(lower, lemmas), strict=True)
    return replace(corpus, columns={name: _column("no" if a == b else "yes" for a, b in pairs)})


def fit_analyzer(model: Model, corpus: Corpus, seed: int | None = None) -> Analyzer:
    """Learn the corpus's columns, given the tags of `model`, which may have learned elsewhere."""
    main = main_column(corpus)
    tag_names = Vocabulary.of(model.tagset.labels)
    tags = tag_names.add((gold := with_only(corpus, main)).labels)[gold.label_ids]
    if len(tag_names) > len(model.tagset.labels):
        raise TaggerError(f"the model lacks the corpus's tag {list(tag_names)[-1]!r}")
    names = [name for name in corpus.columns if name not in (main, LEMMA)]
    numbers = Vocabulary[tuple[str, ...]]()
    columns = (corpus.columns[name].strings() for name in names)
    analysis_ids = numbers.add(zip(gold.columns[main].strings(), *columns, strict=True))
    # A tag that this corpus lacks says nothing about the other columns.
    unseen = sorted(tag_names.keys() - set(gold.labels))
    numbers.add((tag, *["_"] * len(names)) for tag in unseen)
    table = dict(zip([main, *names], map(_column, zip(*numbers, strict=True)), strict=True))
    attributes = _attributes([dict(zip(names, labels, strict=True)) for _, *labels in numbers])
    words = corpus.words()
    counts = _Counts(_column(map(lower, plain(words))), analysis_ids, len(numbers))

    stages: list[Stage] = []
    groups = tag_names.add(table[main].strings())
    while len(stages) < _MOST_STAGES:
        labels = _stage_labels(groups, attributes, counts)
        narrower = _joined(groups, labels)
        if counts.errors(groups) - counts.errors(narrower) <= _NEGLIGIBLE * len(words):
            break
        stages.append(_fit_stage(corpus, tags, groups, labels, analysis_ids, seed))
        groups = narrower

    lemmatizer = None
    if LEMMA in corpus.columns:
        lemmas, pos = corpus.columns[LEMMA].strings(), table.get("upos", table[main]).label_ids
        lemmatizer = fit_lemmatizer(words, analysis_ids, lemmas, pos)
    table.pop(_INFLECTED, None)
    return Analyzer(
        list(corpus.columns),
        stages,
        _commonest(groups, counts.of_analyses).astype(np.int32),
        counts.exceptions(groups),
        {name: (list(column.labels), column.label_ids) for name, column in table.items()},
        lemmatizer,
    )


class _Counts:
    """How often each word has each analysis."""

    def __init__(self, words: Column, analysis_ids: Ints, analysis_count: int) -> None:
        keys = words.label_ids.astype(np.int64) * analysis_count + analysis_ids
        keys, self._counts = np.unique(keys, return_counts=True)
        self._words, self._analyses = np.divmod(keys, analysis_count)
        self._spellings = words.labels
        self.of_analyses = np.bincount(analysis_ids, minlength=analysis_count)

    def errors(self, groups: Ints) -> float:
        """About how many words of a new text would be wrong, with no stage after these groups.

        A word takes its commonest analysis in its group. One that is seen only once stands for
        the words that are never seen, and takes the commonest analysis of the whole group. So, to a
        lesser degree, does any other word, since a small corpus may have none that is rare.
        """
        best, is_usual = self._best(groups)
        counts = self._counts[best]
        unseen = np.where(counts == 1, 1, _UNSEEN_FOR_A_WORD)[~is_usual]
        return float(self._counts.sum() - counts.sum() + unseen.sum())

    def exceptions(self, groups: Ints) -> dict[tuple[str, int], int]:
        """The commonest analysis of each (word, group), where it is not that of the group."""
        best, is_usual = self._best(groups)
        words, analyses = self._words[best[~is_usual]], self._analyses[best[~is_usual]]
        pairs = zip(look_up(self._spellings, words), groups[analyses].tolist(), strict=True)
        return dict(zip(pairs, analyses.tolist(), strict=True))

    def _best(self, groups: Ints) -> tuple[Ints, Bools]:
        """The commonest entry for each (word, group), and whether it has the group's analysis."""
        own = groups[self._analyses]
        is_usual = self._analyses == _commonest(groups, self.of_analyses)[own]
        best = _commonest(self._words << 32 | own, 2 * self._counts + is_usual)
        return best, is_usual[best]


def _attributes(analyses: list[dict[str, str]]) -> list[Ints]:
    """The value that each analysis has for each column, and for each feature, such as Case."""
    for analysis in analyses:
        for feature in analysis.pop("feats", "_").split("|"):
            analysis[f"feats {feature.partition('=')[0]}"] = feature
    names = sorted({name for analysis in analyses for name in analysis} - {"feats _"})
    return [_column(analysis.get(name, "") for analysis in analyses).label_ids for name in names]


def _stage_labels(groups: Ints, attributes: list[Ints], counts: _Counts) -> Ints:
    """Each analysis's label in the next stage: its values for as many attributes as fit.

    The attributes that settle the most words come first. These tend to be the ones in which
    neighbours agree, such as case, gender and number, so one Viterbi search decides them together.
    """

    def errors_with(labels: Ints) -> float:
        return counts.errors(_joined(groups, labels))

    labels: Ints = np.zeros(len(groups), np.int64)
    while True:
        wider = (_joined(labels, values) for values in attributes)
        best = min([labels, *(x for x in wider if x.max() < _MOST_STAGE_LABELS)], key=errors_with)
        if best is labels:
            break
        labels = best
    if counts.errors(groups) - errors_with(labels) > _NEGLIGIBLE * counts.of_analyses.sum():
        return labels
    # What is left has too many values for one stage, which takes those that are missed most often.
    missed = counts.of_analyses.copy()
    missed[_commonest(groups, missed)] = 0
    ranks = (np.argsort(-np.bincount(x, missed), kind="stable").argsort()[x] for x in attributes)
    return min([labels, *(np.minimum(x, _MOST_STAGE_LABELS - 1) for x in ranks)], key=errors_with)


def _fit_stage(
    corpus: Corpus, tags: Ints, groups: Ints, labels: Ints, analysis_ids: Ints, seed: int | None
) -> Stage:
    seen = with_decisions(corpus, tags, groups[analysis_ids])
    gold = _column(map(str, labels[analysis_ids].tolist()))
    examples, kind = Corpus(seen.types, seen.type_ids, seen.bounds, {"tag": gold}), KINDS["memm"]
    settings = settings_for(kind, {"seed": seed}, corpus.token_count)
    model = fit(
        kind, settings, new_featurizer(kind, settings, examples, _STAGE_TEMPLATES), examples
    )
    # An analysis that no word has may have a label that no word has. Any other label will do.
    numbers = Vocabulary.of(model.tagset.labels)
    label_ids = [numbers.get(str(label), 0) for label in labels.tolist()]
    next_group = np.full((groups.max() + 1, len(numbers)), -1, np.int32)
    next_group[groups, label_ids] = _joined(groups, labels)
    return Stage(model, next_group)


def _column(labels: Iterable[str]) -> Column:
    numbers = Vocabulary[str]()
    label_ids = numbers.add(labels)
    return Column(list(numbers), label_ids)


def _joined(first: Ints, second: Ints) -> Ints:
    """A number for each distinct pair."""
    return np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)[1]


def _commonest(groups: Ints, counts: Ints) -> Ints:
    """The index of the highest count in each group."""
    order = np.lexsort((-counts, groups))
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]
