"""The tags that training should learn for each token."""

from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Bools, Floats, Ints
from tagger.core.corpus import Corpus
from tagger.core.spans import Scheme, detect_scheme, parse_labels
from tagger.core.tagset import TagSet
from tagger.core.uncertain import all_choices, choices, is_uncertain
from tagger.errors import TaggerError
from tagger.inference.lattice import mask


class Masks(NamedTuple):
    """Token t may have the tags at which `rows[row_of[t]]` is 0 rather than IMPOSSIBLE."""

    rows: Floats
    row_of: Ints


class Targets(NamedTuple):
    tagset: TagSet
    gold: Ints
    """Each token's tag, or -1 if it may have several."""
    masks: Masks | None = None
    """None if every token's tag is known."""

    @classmethod
    def of(cls, corpus: Corpus, old: TagSet | None = None) -> "Targets":
        """The targets of a corpus's first column. The tags of an `old` set keep their numbers."""
        labelled = corpus.labels, corpus.label_ids, corpus.bounds
        if not all_choices(corpus.labels):
            raise TaggerError("every label of the training corpus is unknown")
        tagset = TagSet.of(*labelled, old)
        if not is_uncertain(corpus.labels).any():
            return cls(tagset, tagset.encode(*labelled))
        row_of: Ints
        if tagset.scheme:
            allowed = _allowed_in_spans(corpus, tagset, detect_scheme(*labelled) or tagset.scheme)
            rows, row_of = np.unique(allowed, axis=0, return_inverse=True)
        else:
            tags_of = dict(zip(tagset.labels, np.eye(len(tagset), dtype=bool), strict=True))
            rows, row_of = _unions(corpus, tags_of, len(tagset)), corpus.label_ids
        row_of = row_of.ravel().astype(np.int32)
        gold = np.where(rows.sum(axis=1) == 1, rows.argmax(axis=1), -1).astype(np.int32)
        return cls(tagset, gold[row_of], Masks(mask(rows), row_of))


def _unions(corpus: Corpus, tags_of: dict[str, Bools], tags: int) -> Bools:
    """[labels, tags]: the tags of any of each label's choices."""
    any_tag = [np.ones(tags, bool)]
    return np.array([np.any([tags_of[x] for x in choices(y)] or any_tag, 0) for y in corpus.labels])


def _allowed_in_spans(corpus: Corpus, tagset: TagSet, scheme: Scheme) -> Bools:
    """[tokens, tags]. Beside an uncertain token, it may not be known where a span starts or ends.

    So `B-PER` before an unknown label may be a whole name or the first word of a longer one.
    """
    roles = np.array([tag.role for tag in tagset.tags])
    types = np.array([tag.type for tag in tagset.tags])
    labels, tags_of = all_choices(corpus.labels), {}
    for label, (letter, name) in zip(labels, parse_labels(labels), strict=True):
        tags_of[label] = np.isin(roles, scheme.roles(letter)) & (types == name)
    by_label = _unions(corpus, tags_of, len(tagset))[corpus.label_ids]

    # Between two certain labels, a span starts or ends just where it would in a full corpus.
    gold = tagset.encode(corpus.labels, corpus.label_ids, corpus.bounds)
    uncertain = is_uncertain(corpus.labels)[corpus.label_ids]
    unclear_gap = np.append(uncertain, False) | np.append(False, uncertain)
    unclear_gap[corpus.bounds] = False
    allowed: Bools = (types[gold, None] == types) & ((roles[gold, None] == "O") == (roles == "O"))
    for edge_roles, is_unclear in (["B", "U"], unclear_gap[:-1]), (["L", "U"], unclear_gap[1:]):
        is_edge = np.isin(roles, edge_roles)
        may_be_edge = np.where(is_unclear, by_label[:, is_edge].any(axis=1), is_edge[gold])
        may_go_on = np.where(is_unclear, by_label[:, ~is_edge].any(axis=1), ~is_edge[gold])
        allowed &= np.where(is_edge, may_be_edge[:, None], may_go_on[:, None])
    allowed[uncertain] = by_label[uncertain]

    tagset.rule_out_dead_ends(allowed, corpus.bounds)
    if not (possible := allowed.any(axis=1)).all():
        raise TaggerError(
            f"{_place(corpus, int(np.flatnonzero(~possible)[0]))}: no legal tagging in "
            f"{scheme.name} has the labels that are given"
        )
    return allowed


def _place(corpus: Corpus, token: int) -> str:
    sentence = int(corpus.sentence_of(np.array(token)))
    if corpus.documents and corpus.lines is not None and corpus.lines[token]:
        file = corpus.documents.ids[corpus.documents.of_sentences()[sentence]]
        return f"{file}, line {corpus.lines[token]}"
    words = corpus.words()[corpus.bounds[sentence] : corpus.bounds[sentence + 1]]
    return f"the sentence {' '.join(words)!r:.60}"
