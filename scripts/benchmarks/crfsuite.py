"""CRFsuite with the usual features of its tutorials. Its times include extracting them."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.datasets import Sentences, unlabelled

SETTINGS = {"lbfgs": {"c1": 0.05, "c2": 0.05, "max_iterations": 100}, "pa": {"max_iterations": 10}}


@cache
def shape(word: str) -> str:
    """`McDonald's` is `XxXx'x`."""
    classes = (
        "X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1", "".join(classes))


def word_features(words: list[str]) -> list[list[str]]:
    """22 features for each word."""
    lower = ["<s>", "<s>", *map(str.lower, words), "</s>", "</s>"]
    shapes = ["<s>", *map(shape, words), "</s>"]
    features = []
    for i, word in enumerate(words):
        far_left, left, own, right, far_right = lower[i : i + 5]
        features.append([
            "bias=", f"word={word}", f"lower={own}", f"shape={shapes[i + 1]}",
            f"p1={word[:1]}", f"p2={word[:2]}", f"p3={word[:3]}", f"p4={word[:4]}",
            f"s1={own[-1:]}", f"s2={own[-2:]}", f"s3={own[-3:]}", f"s4={own[-4:]}",
            f"w-2={far_left}", f"w-1={left}", f"w+1={right}", f"w+2={far_right}",
            f"shape-1={shapes[i]}", f"shape+1={shapes[i + 2]}",
            f"s3-1={left[-3:]}", f"s3+1={right[-3:]}",
            f"pair-1={left}|{own}", f"pair+1={own}|{right}",
        ])  # fmt: skip
    return features


def features_of(tokens: list[Any]) -> list[list[str]]:
    """Tokens of (word, part of speech) also get the n-grams of those tags, within two words."""
    if isinstance(tokens[0], str):
        return word_features(tokens)
    features = word_features([word for word, _ in tokens])
    tags = ["<s>", "<s>", *(tag for _, tag in tokens), "</s>", "</s>"]
    grams = [(at, n) for n in (1, 2, 3) for at in range(6 - n)]
    for i, own in enumerate(features):
        own += [f"pos{at},{n}={'|'.join(tags[i + at : i + at + n])}" for at, n in grams]
    return features


@dataclass(frozen=True)
class CRFsuite:
    algorithm: str

    @property
    def name(self) -> str:
        return "CRFsuite " + {"lbfgs": "L-BFGS", "pa": "PA"}[self.algorithm]

    def train(self, sentences: Sentences, path: Path) -> None:
        import pycrfsuite

        trainer = pycrfsuite.Trainer(self.algorithm, SETTINGS[self.algorithm], verbose=False)
        for tokens, sentence in zip(unlabelled(sentences), sentences, strict=True):
            trainer.append(features_of(tokens), [token[-1] for token in sentence])
        trainer.train(str(path))

    def load(self, path: Path) -> "CRFsuiteModel":
        return CRFsuiteModel(path)


class CRFsuiteModel:
    def __init__(self, path: Path) -> None:
        import pycrfsuite

        shape.cache_clear()
        self.model = pycrfsuite.Tagger()
        self.model.open(str(path))
        self.labels = self.model.labels()

    def tag(self, tokens: list[Any]) -> list[tuple[str, ...]]:
        words = tokens if isinstance(tokens[0], str) else [word for word, _ in tokens]
        return list(zip(words, self.model.tag(features_of(tokens)), strict=True))

    def tag_sents(self, sentences: list[list[Any]]) -> Sentences:
        return list(map(self.tag, sentences))

    def marginals(self, words: list[str]) -> list[dict[str, float]]:
        self.model.set(features_of(words))
        return [{y: self.model.marginal(y, i) for y in self.labels} for i in range(len(words))]
