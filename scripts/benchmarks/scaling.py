"""Many tags, many tokens and long sentences."""

from dataclasses import replace
from functools import partial

import tagger
from benchmarks.cases import tagging_cost, trained
from benchmarks.datasets import BROWN, EWT_UPOS, TREEBANK
from benchmarks.measure import TAGGER, Bench, Cost, measure, run_python
from benchmarks.systems import CRF, HMM, MEMM, TNT
from benchmarks.tables import peak, percent, row, seconds, size, speed, speed_up, table, times
from benchmarks.texts import text_of


def brown(bench: Bench) -> None:
    """Training and tagging with 472 tags, and the size of the HTML report."""
    text = text_of(bench, BROWN.test)
    tnt = tagging_cost(bench, trained(bench, TNT, BROWN).model, "tag_sents", text)
    table(
        "Brown, 472 tags",
        f"Every tenth sentence is held out, and those {text.tokens:,} tokens are tagged.",
        *("Tagger", "Accuracy", "Training seconds", "Training peak MB", "File MB"),
        *("Tokens/s", "Tagging peak MB", f"Speed-up on {TNT.name}"),
    )
    for system in MEMM, HMM, TNT:
        result = trained(bench, system, BROWN)
        training = seconds(result.cost), peak(result.cost), size(result.size)
        cost = tagging_cost(bench, result.model, "tag_sents", text)
        tagging = speed(cost), peak(cost), speed_up(cost, tnt)
        row(system.name, percent(result.score), *training, *tagging)

    page = bench.new_path()
    run_python(*TAGGER, "compare", "brown", "--kinds", "baseline,hmm", "--html", page)
    print(f"\nThe HTML report of `baseline` against `hmm` is {size(page.stat().st_size)} MB.")


def many_tags(bench: Bench) -> None:
    """Training with nearly the most tags that are allowed."""
    sentences = [
        [(word, tag + word[-3:].lower()) for word, tag in sentence]
        for sentence in TREEBANK.read(bench, "train")[:600]
    ]
    table(
        "Many tags",
        "Training on 600 sentences of the treebank, each tag joined with its word's last three "
        f"letters, which makes {len({tag for s in sentences for _, tag in s}):,} tags.",
        *("Tagger", "Seconds", "Of the MEMM's time"),
    )
    costs = {}
    for kind in "memm", "crf", "svm":
        tagger.train(sentences[:5], kind)
        costs[kind] = cost = measure(bench, partial(tagger.train, sentences, kind))[0]
        row(f"`{kind}`", seconds(cost), times(cost.seconds / costs["memm"].seconds))


def scaling(bench: Bench) -> None:
    """Ten times the tokens, in training, in tagging and in one sentence."""
    table(
        "Ten times the tokens",
        "Tagging is by treebank models, on Brown. Memory includes what the imports take. "
        "Training has its default epochs, which are fewer on all of Brown.",
        *("Work", "Tokens", "Seconds", "Peak MB", "Growth in tokens", "Growth in time"),
    )
    for system, dataset in (MEMM, EWT_UPOS), (CRF, EWT_UPOS), (MEMM, BROWN):
        small, large = (trained(bench, system, replace(dataset, step=n)).cost for n in (10, 1))
        _growth(f"{system.name} training, {dataset.name}", small, large)

    text = text_of(bench, "brown")
    for system, interface, tokens in [
        (MEMM, "tag_sents", text.tokens),
        (MEMM, "tag, one long sentence", 100_000),
        (HMM, "tag, one long sentence", 100_000),
        (CRF, "tag, one long sentence", 100_000),
        (CRF, "marginals, one long sentence", 100_000),
    ]:
        model = trained(bench, system, TREEBANK).model
        small, large = (
            tagging_cost(bench, model, interface, text.sized(tokens // n)) for n in (10, 1)
        )
        _growth(f"{system.name} {interface}", small, large)


def _growth(work: str, small: Cost, large: Cost) -> None:
    row(
        work,
        f"{small.tokens:,} → {large.tokens:,}",
        f"{seconds(small)} → {seconds(large)}",
        f"{peak(small)} → {peak(large)}",
        times(large.tokens / small.tokens),
        times(large.seconds / small.seconds),
    )
