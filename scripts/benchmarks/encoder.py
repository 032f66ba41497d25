"""A frozen encoder: its scores, its cost, and the fast model that it teaches."""

import gzip
import json
from itertools import islice

import tagger
from benchmarks.datasets import DUTCH, ENGLISH_VECTORS, WNUT, Sentences, unlabelled
from benchmarks.measure import Bench, Cost, isolated, measure
from benchmarks.tables import lead, percent, row, speed_row, speed_table, table

ENGLISH, MULTILINGUAL = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
FEW, TWEETS = "WikiGold, 200 sentences", "Broad Twitter Corpus, 1,000 sentences"
CASES = {FEW: ENGLISH, TWEETS: ENGLISH, WNUT.name: ENGLISH, DUTCH.name: MULTILINGUAL}
PASSAGES = 3500  # About 290,000 tokens.
BARE_BATCH = 32


def encoder(bench: Bench) -> None:
    """A CRF with a frozen encoder, which needs the extra `encoder` and takes 20 minutes."""
    table(
        "With an encoder", "Entity F1 of `crf`.", "Test set", "Encoder", "Without", "With", "Gain"
    )
    for case, name in CASES.items():
        train, test = _read(bench, case)
        plain, score = (_score(tagger.train(train, "crf", encoder=x), test) for x in (None, name))
        row(case, f"`{name}`", percent(plain), percent(score), lead(score, plain))


def encoding(bench: Bench) -> None:
    """Tagging with an encoder, beside the bare encoder."""
    note = f"The bare encoder reads batches of {BARE_BATCH} sentences, sorted by length."
    speed_table("Tagging with an encoder", note, "Tagger")
    speed_row("`crf`", _tagging_cost(bench, False), f"bare `{ENGLISH}`", _tagging_cost(bench, True))


def teaching(bench: Bench) -> None:
    """A fast model taught by one with an encoder, by the recipe of docs/few-labels.md."""
    train, test = _read(bench, FEW)
    teacher = tagger.train(train, "crf", encoder=ENGLISH)
    with gzip.open(bench.data / "open-text" / "wikipedia-gap.jsonl.gz", "rt") as file:
        texts = [json.loads(line)["text"] for line in islice(file, PASSAGES)]
    taught = [
        [(token.text, token.tag) for token in sentence.tokens]
        for sentences in teacher.tag_texts(texts)
        for sentence in sentences
    ]
    alone = tagger.train(train, "crf", vectors=ENGLISH_VECTORS)
    student = tagger.train(taught + train, "crf", vectors=ENGLISH_VECTORS)
    note = f"The teacher labelled {sum(map(len, taught)):,} tokens of Wikipedia."
    table("Teaching a fast model", note, "Test set", "With vectors", "Teacher", "Student")
    row(FEW, *(percent(_score(model, test)) for model in (alone, teacher, student)))


def _read(bench: Bench, case: str) -> tuple[Sentences, Sentences]:
    if case == FEW:
        sentences = list(tagger.read_corpus(bench.data / "wikigold" / "wikigold.conll.txt"))
        return sentences[:1000:5], sentences[1200:]
    if case == TWEETS:
        train, test = (tagger.read_corpus(bench.data / "btc" / f"{part}.conll") for part in "hf")
        return list(train[:1000]), list(test[600:1400])
    dataset = WNUT if case == WNUT.name else DUTCH
    return dataset.read(bench, "train"), dataset.read(bench, "test")


def _score(model: "tagger.Tagger", test: Sentences) -> float:
    return tagger.evaluate(model, test).score


@isolated
def _tagging_cost(bench: Bench, bare: bool) -> Cost:
    """One run on sentences that the encoder has not seen, since it remembers recent ones."""
    import torch
    from transformers import AutoTokenizer

    train, test = _read(bench, FEW)
    model, sentences = tagger.train(train[:40], "crf", encoder=ENGLISH), unlabelled(test)
    model.tag(["Warm", "up"])
    network = model.encoder.transformer.model
    tokenizer = AutoTokenizer.from_pretrained(ENGLISH)

    @torch.inference_mode()
    def encode() -> None:
        texts = sorted(map(" ".join, sentences), key=lambda text: len(tokenizer.encode(text)))
        for first in range(0, len(texts), BARE_BATCH):
            network(
                **tokenizer(texts[first : first + BARE_BATCH], padding=True, return_tensors="pt")
            )

    run = encode if bare else lambda: model.tag_sents(sentences)
    return measure(Bench(bench.data, bench.work, 1), run, tokens=sum(map(len, sentences)))[0]
