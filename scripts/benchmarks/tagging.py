"""Tagging from Python."""

from benchmarks.cases import Model, tagging_cost, trained
from benchmarks.datasets import EWT_UPOS, SPANISH, TREEBANK
from benchmarks.measure import Bench
from benchmarks.systems import BUNDLED, CRF, FASTNLTK, HMM, LBFGS, MEMM, NLTK, PA, TNT, Ours
from benchmarks.tables import speed_row, speed_table
from benchmarks.texts import Text, text_of
from tagger.kinds import KINDS

SLICE = 100_000
"""A slow peer, or a slow interface, gets only so many tokens."""


def race(
    bench: Bench, case: str, interface: str, text: Text, model: Model, peer: Model | None
) -> None:
    """One row of a speed table: our model and a peer's, on the same text."""
    ours = tagging_cost(bench, model, interface, text)
    if peer is None:
        speed_row(case, ours)
        return
    share = text if peer.system == FASTNLTK else text.sized(min(text.tokens, SLICE))
    speed_row(case, ours, peer.system.name, tagging_cost(bench, peer, interface, share))


def tagging(bench: Bench) -> None:
    """`tag_sents` of each kind, with 45, 17 and 9 tags, and with word vectors."""
    english, spanish = text_of(bench, "brown"), text_of(bench, "conll2002-es:dev", SPANISH.test)
    speed_table(
        "Tagging",
        "`tag_sents` by a freshly loaded model, Python lists in and out. The text is Brown, or "
        "for the Spanish models the Spanish dev and test sets.",
        "Model",
    )
    for dataset, tags, text, pairs in [
        (TREEBANK, 45, english, [*((Ours(kind), FASTNLTK) for kind in KINDS), (HMM, TNT)]),
        (EWT_UPOS, 17, english, [(MEMM, FASTNLTK), (CRF, PA)]),
        (SPANISH, 9, spanish, [(MEMM, LBFGS), (CRF, LBFGS)]),
    ]:
        for system, peer in pairs:
            ours = trained(bench, system, dataset).model
            theirs = Model(peer) if peer == FASTNLTK else trained(bench, peer, dataset).model
            case = f"{system.name}, {dataset.name}, {tags} tags"
            race(bench, case, "tag_sents", text, ours, theirs)
    for name in BUNDLED:
        race(bench, f"`{name}`", "tag_sents", english, Model(MEMM, name), Model(FASTNLTK))
    for system in Ours("memm", TREEBANK.vectors), Ours("crf", TREEBANK.vectors):
        ours = trained(bench, system, TREEBANK).model
        race(bench, f"{system.name}, treebank", "tag_sents", english, ours, Model(FASTNLTK))


def interfaces(bench: Bench) -> None:
    """Each way to call a model, on small and large inputs."""
    brown = text_of(bench, "brown")
    small, medium = brown.sized(2_000), brown.sized(SLICE)
    memm, crf, crfsuite = (trained(bench, system, TREEBANK).model for system in (MEMM, CRF, LBFGS))
    fastnltk = Model(FASTNLTK)
    speed_table(
        "Interfaces",
        "A freshly loaded treebank model on the start of Brown. From `marginals` on, and for "
        "`tag`, a call takes one sentence. For `tag_text`, the peers are told where sentences end.",
        "Call",
    )
    for interface, text, model, peer in [
        ("tag_sents", small, memm, fastnltk),
        ("tag_sents", medium, memm, fastnltk),
        ("tag_sents, jobs=2", brown, memm, None),
        ("tag", small, memm, fastnltk),
        ("tag", medium, memm, fastnltk),
        ("tag", brown, memm, fastnltk),
        ("tag_text", small, memm, fastnltk),
        ("tag_text", medium, memm, fastnltk),
        ("tag_text", medium, memm, Model(NLTK)),
        ("tag_text, a sentence a call", medium, memm, fastnltk),
        ("marginals", brown.sized(SLICE // 5), memm, crfsuite),
        ("marginals", brown.sized(SLICE // 5), crf, crfsuite),
        ("nbest, n=5", brown.sized(SLICE // 5), memm, None),
        ("nbest, n=5", brown.sized(SLICE // 5), crf, None),
        ("explain", small, memm, None),
        ("trellis", small, memm, None),
    ]:
        race(bench, f"{model.system.name} {interface}", interface, text, model, peer)
