"""Word vectors, from text files and from a tiny transformer, tag words that training never saw."""

import gzip
import json

import numpy as np
import pytest
from safetensors.numpy import save_file

import tagger
from tagger import TaggerError
from tagger.features.vectors import Vectors

RANDOM = np.random.default_rng(0)
WORDS = ["".join(RANDOM.choice(list("abcdefghij"), 6)) for _ in range(80)]
TAGS = ["X", "Y"] * 40
TABLE = (RANDOM.normal(0, 0.3, (80, 8)) + np.tile(np.eye(8)[:2], (40, 1)) * 2).astype(np.float32)
SENTENCES = [[pair] for pair in zip(WORDS, TAGS, strict=True)]
GLOVE = "".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(WORDS, TABLE, strict=True))


def unseen_accuracy(vectors, kind="memm"):
    return tagger.train(SENTENCES[:50], kind, vectors=vectors).accuracy(SENTENCES[50:])


def test_nothing_but_the_vectors_tells_the_tags():
    assert unseen_accuracy(None) < 0.7


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("fasttext.vec", ("80 8\n" + GLOVE.replace("\n", " \n")).encode()),
        ("windows.txt", GLOVE.replace("\n", "\r\n").encode("utf-8-sig")),
        ("tabs.tsv", GLOVE.replace(" ", "\t").encode()),
        ("spaces.txt", (GLOVE + ". . ." + " 0.5" * 8 + "\n\n").encode()),
        ("glove.txt.gz", gzip.compress(GLOVE.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_text_files(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert unseen_accuracy(tmp_path / name) == 1


@pytest.mark.parametrize("kind", ["window", "crf", "perceptron", "svm", "lda", "least-squares"])
def test_vectors_travel_in_the_model_and_serve_continued_training(tmp_path, kind):
    (tmp_path / "v.txt").write_text(GLOVE)
    tagger.train(SENTENCES[:50], kind, vectors=tmp_path / "v.txt").save(tmp_path / "m.tagger")
    (tmp_path / "v.txt").unlink()
    model = tagger.load(tmp_path / "m.tagger")
    assert model.accuracy(SENTENCES[50:]) > 0.9
    assert model.explain([WORDS[60].title()], 0)[0][0] == "vector[0]"
    if "epochs" in model.settings:
        assert tagger.train(SENTENCES[:4], init=model).accuracy(SENTENCES[50:]) > 0.9


@pytest.mark.parametrize(
    ("family", "tensor", "dtype"),
    [
        ("vocab.txt", "bert.embeddings.word_embeddings.weight", np.float32),
        ("wordpiece", "embeddings.word_embeddings.weight", np.float16),
        ("byte-level", "wte.weight", np.float32),
        ("unigram", "shared.weight", np.float32),
    ],
)
def test_a_transformer_s_folder(tmp_path, family, tensor, dtype):
    begins, continues = {"byte-level": ("Ġ", ""), "unigram": ("▁", "")}.get(family, ("", "##"))
    pieces = ["[PAD]", *(begins + word for word in WORDS), continues + "s"]
    if family == "vocab.txt":
        (tmp_path / "vocab.txt").write_text("\n".join(pieces) + "\n")
    else:
        numbered = {piece: row for row, piece in enumerate(pieces)}
        vocabulary = [[piece, -1.0] for piece in pieces] if family == "unigram" else numbered
        splitter = {"type": "ByteLevel" if family == "byte-level" else "Whitespace"}
        tokenizer = {"model": {"vocab": vocabulary}, "pre_tokenizer": splitter}
        (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    table = np.vstack([np.zeros(8), TABLE, TABLE.mean(axis=0) + np.eye(8)[7]]).astype(dtype)
    save_file({"a.bias": np.ones(3, dtype), tensor: table}, tmp_path / "model.safetensors")
    model = tagger.train(SENTENCES[:50], vectors=tmp_path)
    assert model.accuracy(SENTENCES[50:]) == 1
    assert model.accuracy([[(word + "s", tag)] for ((word, tag),) in SENTENCES[50:]]) > 0.9


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no word vectors"),
        ("a 1.0 2.0\nb 1.0\n", r"v\.txt:2"),
        ("a 1.0 2.0\nb 1.0 2.0 3.0\n", r"v\.txt:2"),
        ("a 1.0 2.0\nb 1.0 nan\n", r"v\.txt:2"),
        ("Plain prose , no numbers\n", r"v\.txt:1"),
    ],
)
def test_bad_text_files(tmp_path, content, message):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(TaggerError, match=message):
        unseen_accuracy(tmp_path / "v.txt")


def test_missing_vectors_and_a_broken_folder(tmp_path):
    with pytest.raises(TaggerError, match="no vectors at"):
        unseen_accuracy(tmp_path / "absent.txt")
    (tmp_path / "vocab.txt").write_text("a\nb\n")
    (tmp_path / "model.safetensors").write_bytes(b"\xff" * 20)
    with pytest.raises(TaggerError, match="cannot read a transformer"):
        unseen_accuracy(tmp_path)


@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("Unfair", "Unfair"),
        ("UNFAIR", "Unfair"),
        ("unfairly", "un ##fair ##ly"),
        ("unfa", "un ##fa"),
        ("fair-un", "fair - un"),
        ("unéfair", "un ##fair"),
        ("un\0fair", "un fair"),
        ("un" + "ly" * 50, "un" + " ##ly" * 29),
        ("ly", ""),
        ("", ""),
    ],
)
def test_a_word_is_the_mean_of_its_longest_pieces(word, pieces):
    known = ["un", "u", "fair", "Unfair", "-", "##fa", "##fair", "##ly", "##n"]
    vectors = Vectors(known, np.eye(len(known), dtype=np.int8))
    expected = [pieces.split().count(piece) / max(len(pieces.split()), 1) for piece in known]
    one, found, _ = vectors.of(["un", word, "fair"])
    np.testing.assert_allclose(found / one[0], expected, atol=1e-6)
