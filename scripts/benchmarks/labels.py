"""What copies, wrong labels and partly labelled data do to training."""

import random
from itertools import chain, product

import tagger
from benchmarks.datasets import EWT_ENTITIES, SEQUOIA, SPANISH, TREEBANK, Sentences
from benchmarks.measure import Bench
from benchmarks.tables import percent, row, table

PLANTED = 100
DRUGS = ["aspirin", "codeine", "insulin", "metformin", "Lipitor", "Prozac", "Xanax", "Zoloft"]
DRUG_SENTENCES = [
    "Susan Lee took {} in Boston last week .",
    "Merck sells {} in Canada .",
    "The doctor gave Carlos Diaz some {} for the pain .",
    "She stopped taking {} yesterday .",
    "Emma Brown of Oxford University said that {} is safe .",
]


def audit(bench: Bench) -> None:
    """How many planted label errors `tagger.audit` ranks first."""
    table(
        "Audit",
        f"Of {PLANTED} wrong labels planted in the training split, those in the top {PLANTED}, "
        "with three seeds.",
        *("Corpus", "Wrong label drawn from", "Found"),
    )
    for dataset in TREEBANK, SPANISH:
        sentences = dataset.read(bench, "train")
        labels = [label for sentence in sentences for _, label in sentence]
        for name, choices in ("the tag set", sorted(set(labels))), ("another token", labels):
            found = (_planted_and_found(sentences, choices, seed) for seed in range(3))
            row(dataset.name, name, ", ".join(map(str, found)))


def copies(bench: Bench) -> None:
    """Accuracy after training on the treebank with a copy of it."""
    table("Copies", "Accuracy on the treebank's test split.", "Trained on", "MEMM", "HMM")
    once, test = TREEBANK.read(bench, "train"), TREEBANK.read(bench, "test")
    cases = {
        "one copy": once,
        "two copies": once * 2,
        "two copies, the second shuffled": once + random.Random(0).sample(once, len(once)),
        "two copies, the second without each last word": once + [s[:-1] for s in once],
    }
    for name, sentences in cases.items():
        row(name, *(percent(tagger.train(sentences, k).accuracy(test)) for k in ("memm", "hmm")))


def unknown(bench: Bench) -> None:
    """Accuracy when half of the training labels are hidden."""
    table(
        "Unknown labels",
        "Accuracy on the treebank's test split, with each training tag hidden at a chance of one "
        "half, by three seeds.",
        *("Tagger", "Accuracy"),
    )
    sentences, test = TREEBANK.read(bench, "train"), TREEBANK.read(bench, "test")
    halves = [
        [[(word, None if draw.random() < 0.5 else tag) for word, tag in s] for s in sentences]
        for draw in map(random.Random, range(3))
    ]
    for kind in "memm", "crf":
        row(f"`{kind}`", ", ".join(percent(tagger.train(x, kind).accuracy(test)) for x in halves))


def dictionary(bench: Bench) -> None:
    """What a dictionary adds to 100 sentences."""
    table(
        "Dictionaries",
        "UPOS accuracy on Sequoia's test split, after training on 100 of its sentences. The "
        "dictionary has every word of its train and dev splits.",
        *("Tagger", "Without", "With the dictionary"),
    )
    sentences, test = SEQUOIA.read(bench, "train"), SEQUOIA.read(bench, "test")
    dev = tagger.read_corpus(SEQUOIA.source(bench, "train").replace("-train.", "-dev."))
    lexicon: dict[str, set[str]] = {}
    for word, tag in chain(*sentences, *dev):
        lexicon.setdefault(word, set()).add(tag)
    for kind in "hmm", "memm", "crf":
        models = (tagger.train(sentences[::22][:100], kind, lexicon=x) for x in (None, lexicon))
        row(f"`{kind}`", *(percent(model.accuracy(test)) for model in models))


def new_type(bench: Bench) -> None:
    """What `en-ner` keeps when it goes on from sentences that label only drugs."""
    table(
        "Adding a type",
        f"F1 on {EWT_ENTITIES.name}, which labels no drugs, so every drug found there is an error.",
        *("Model", "PER, ORG and LOC", "With the drugs found"),
    )
    more = [
        [(word, "B-DRUG" if word == drug else "O") for word in text.format(drug).split()]
        for drug, text in product(DRUGS, DRUG_SENTENCES)
    ]
    test = EWT_ENTITIES.read(bench, "test")
    models = {
        "`en-ner`": tagger.load("en-ner"),
        f"after {len(more)} such sentences": tagger.train(more, init="en-ner"),
    }
    for name, model in models.items():
        result = tagger.evaluate(model, test)
        old = [score for score in result.by_label if score.label != "DRUG"]
        f1 = 2 * sum(x.recall * x.gold for x in old) / sum(x.gold + x.found for x in old)
        row(name, percent(f1), percent(result.score))


def _planted_and_found(sentences: Sentences, choices: list[str], seed: int) -> int:
    draw, noisy = random.Random(seed), list(map(list, sentences))
    places = [(s, i) for s, sentence in enumerate(sentences) for i in range(len(sentence))]
    planted = draw.sample(places, PLANTED)
    for s, i in planted:
        word, label = noisy[s][i]
        noisy[s][i] = word, draw.choice([choice for choice in choices if choice != label])
    return sum((x["sentence"], x["position"]) in planted for x in tagger.audit(noisy)[:PLANTED])
