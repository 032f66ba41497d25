"""Entity labels from a transformer, kept in a file because they take a quarter of an hour."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

TEACHER = "dslim/bert-base-NER"


def label(sentences: list[list[str]], cache: Path) -> list[list[str]]:
    lines = cache.read_text("utf-8").splitlines() if cache.exists() else []
    known = {tuple(words): labels for words, labels in map(json.loads, lines)}
    if missing := sorted(set(map(tuple, sentences)) - known.keys(), key=lambda s: (len(s), s)):
        cache.parent.mkdir(parents=True, exist_ok=True)
        with cache.open("a", encoding="utf-8") as file:
            for words, labels in zip(missing, _ask(missing), strict=True):
                known[words] = labels
                print(json.dumps([words, labels]), file=file)
    return [known[tuple(words)] for words in sentences]


def _ask(sentences: list[tuple[str, ...]]) -> Iterator[list[str]]:
    """Each word takes the label of its first piece."""
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    network = AutoModelForTokenClassification.from_pretrained(TEACHER).eval().to(torch.bfloat16)
    waiting = map(list, sentences)
    while batch := list(islice(waiting, 32)):
        pieces = tokenizer(
            batch, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt"
        )
        with torch.inference_mode():
            best = network(**pieces).logits.argmax(-1).tolist()
        for row, words in enumerate(batch):
            labels: dict[int | None, str] = {}
            for word, number in zip(pieces.word_ids(row), best[row], strict=True):
                labels.setdefault(word, network.config.id2label[number])
            yield [labels.get(word, "O") for word in range(len(words))]
