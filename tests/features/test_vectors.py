"""Word vectors, from text files and from a tiny transformer, tag words that training never saw."""

import gzip
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, SentencePieceUnigramTokenizer

import tagger
from tagger import TaggerError
from tagger.features.pieces import WordDivider
from tagger.features.vectors import Vectors
from tagger.io.vector_files import read_vectors

RANDOM = np.random.default_rng(0)
WORDS = ["".join(RANDOM.choice(list("abcdefghij"), 6)) for _ in range(80)]
TAGS = ["X", "Y"] * 40
TABLE = (RANDOM.normal(0, 0.3, (80, 8)) + np.tile(np.eye(8)[:2], (40, 1)) * 2).astype(np.float32)
SENTENCES = [[pair] for pair in zip(WORDS, TAGS, strict=True)]
GLOVE = "".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(WORDS, TABLE, strict=True))
RECORDS = [f"{w} ".encode() + row.tobytes() for w, row in zip(WORDS, TABLE, strict=True)]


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
        ("word2vec.bin", b"\n".join([b"80 8", *RECORDS, b""])),
        ("gensim.bin.gz", gzip.compress(b"".join([b"80 8\n", *RECORDS]))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files(tmp_path, name, content):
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


MIXED = [
    "México",
    "mexico",
    "NAÏVE",
    "don't",
    "北京",
    "東京",
    "किताब",
    "किताबें",
    "भारत",
    "e\u0301te\u0301",
]
UNSEEN = ["Mexicans", "京都", "भारतीय", "naïveté", "x-ray", "##th", "😀", "New York", "\u200b", ""]


def save_transformer(folder, family, tensor="wte.weight", dtype=np.float32):
    """Train a tiny tokenizer. Returns the library's own way of dividing a word with it."""
    tokenizer = {
        "cased": lambda: BertWordPieceTokenizer(lowercase=False),
        "uncased": BertWordPieceTokenizer,
        "vocab.txt": BertWordPieceTokenizer,
        "byte-level": ByteLevelBPETokenizer,
        "unigram": SentencePieceUnigramTokenizer,
    }[family]()
    unknown = {"unk_token": "<unk>", "special_tokens": ["<unk>"]} if family == "unigram" else {}
    text = [" ".join(WORDS + MIXED)] * 3
    tokenizer.train_from_iterator(text, vocab_size=400, show_progress=False, **unknown)
    if family == "vocab.txt":
        tokenizer.save_model(str(folder))
    else:
        tokenizer.enable_padding(length=64)
        tokenizer.save(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
    table = np.random.default_rng(0).normal(size=(tokenizer.get_vocab_size() + 3, 8)).astype(dtype)
    save_file({"a.bias": np.ones(3, dtype), tensor: table}, folder / "model.safetensors")
    space = " " if family == "byte-level" else ""
    return lambda word: tokenizer.encode(word and space + word, add_special_tokens=False).ids


@pytest.mark.parametrize(
    ("family", "tensor", "dtype"),
    [
        ("vocab.txt", "bert.embeddings.word_embeddings.weight", np.float32),
        ("cased", "embeddings.word_embeddings.weight", np.float16),
        ("uncased", "embeddings.word_embeddings.weight", np.float32),
        ("byte-level", "wte.weight", np.float32),
        ("unigram", "shared.weight", np.float32),
    ],
)
def test_a_word_is_the_mean_of_the_library_s_pieces(tmp_path, family, tensor, dtype):
    pieces_of = save_transformer(tmp_path, family, tensor, dtype)
    tagger.train(SENTENCES[:9], vectors=tmp_path).save(tmp_path / "m.tagger")
    vectors = tagger.load(tmp_path / "m.tagger").model.featurizer.vectors
    words = [*WORDS, *MIXED, *UNSEEN, *map(str.upper, WORDS)]
    for word, found in zip(words, vectors.of(words), strict=True):
        rows = vectors.table[pieces_of(word)]
        expected = rows.sum(axis=0) / max(len(rows), 1) / 8**0.5
        np.testing.assert_allclose(found, expected, atol=1e-5, err_msg=word)
    assert (vectors.of(["北京"]) != vectors.of(["東京"])).any()
    assert np.array_equal(vectors.of(["a\udce9"]), vectors.of(["a?"]))


def test_a_word_in_capitals_is_read_as_the_name_that_is_one_piece(tmp_path):
    save_transformer(tmp_path, "cased")
    featurizer = tagger.train(SENTENCES[:9], vectors=tmp_path).model.featurizer
    name = next(word for word in featurizer.vectors.words if len(word) > 2 and word.istitle())
    typed, read = [name.upper(), name.lower(), "ZZZ"], [name, name.lower(), "ZZZ"]
    assert np.array_equal(featurizer.vectors_of(typed), featurizer.vectors.of(read))
    assert not np.array_equal(*featurizer.vectors.of([name, name.upper()]))


@pytest.mark.parametrize("lowercase", [False, True])
def test_ascii_words_get_the_pieces_that_the_library_gives(lowercase):
    random = np.random.default_rng(0)
    parts = [*map(chr, range(128)), *"abcdeABCDEıİſ" * 9, "[CLS]", "[cls]", "##", "zap", "a" * 99]
    words = ["".join(random.choice(parts, random.integers(7))) for _ in range(3000)]
    tokenizer = BertWordPieceTokenizer(lowercase=lowercase)
    tokenizer.train_from_iterator(words[:300], vocab_size=300, show_progress=False)
    tokenizer.add_tokens(["zap"])
    pieces, word_ids = WordDivider(tokenizer.to_str())(words)
    for i, word in enumerate(words):
        expected = tokenizer.encode(word, add_special_tokens=False).ids
        assert pieces[word_ids == i].tolist() == expected, word


def test_a_table_is_read_without_a_whole_copy_of_it(tmp_path):
    table = np.random.default_rng(0).random((30_000, 256), np.float32)
    (tmp_path / "vocab.txt").write_text("\n".join(["[UNK]", *map(str, range(1, len(table)))]))
    save_file({"wte.weight": table}, tmp_path / "model.safetensors")
    tracemalloc.start()
    try:
        assert len(read_vectors(tmp_path).table) == len(table)
        assert tracemalloc.get_traced_memory()[1] < table.nbytes
    finally:
        tracemalloc.stop()


def test_a_tokenizer_that_disagrees_with_its_table_is_an_error(tmp_path):
    save_transformer(tmp_path, "cased")
    vectors = read_vectors(tmp_path)
    for spoiled in {"words": ["a"], "table": vectors.table[:1]}, {"tokenizer": "{}"}:
        with pytest.raises(TaggerError, match="tokenizer of the model's vectors"):
            replace(vectors, **spoiled).of(UNSEEN)


def test_a_row_that_looks_like_a_piece_is_a_word_like_any_other(tmp_path):
    (tmp_path / "v.txt").write_text("the 1 0 0\n##th 0 1 0\nten 0 0 1\n")
    the, capitalised, tenth = read_vectors(tmp_path / "v.txt").of(["the", "The", "tenth"])
    assert the.any() and (capitalised == the).all() and not tenth.any()


def test_compression_keeps_the_main_principal_components():
    table = np.random.default_rng(0).normal(size=(5000, 200)) * np.linspace(3, 0.1, 200) + 2
    units = table - table.mean(axis=0)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    expected = units @ np.linalg.svd(units, full_matrices=False)[2][:128].T
    found = Vectors.compress(list(map(str, range(5000))), table).table
    assert np.abs(np.abs(found) - np.abs(expected) * 3 / expected.std()).max() < 0.52


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no word vectors"),
        ("a 1.0 2.0\nb 1.0\n", r"v\.txt:2"),
        ("a 1.0 2.0\nb 1.0 2.0 3.0\n", r"v\.txt:2"),
        ("a 1.0 2.0\nb 1.0 nan\n", r"v\.txt:2"),
        ("Plain prose , no numbers\n", r"v\.txt:1"),
        ("a 1 2\né 2 1\n".encode("cp1252"), r"v\.txt:2: .* save the file as UTF-8"),
        (b"".join([b"80 8\n", *RECORDS])[:-5], "truncated or damaged at word 80"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", r"fastText model: give the \.vec"),
        (b"\x93NUMPY\x01\x00", "neither UTF-8 text nor"),
    ],
)
def test_bad_files(tmp_path, content, message):
    (tmp_path / "v.txt").write_bytes(content.encode() if isinstance(content, str) else content)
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
def test_format_1_takes_the_longest_pieces(word, pieces):
    known = ["un", "u", "fair", "Unfair", "-", "##fa", "##fair", "##ly", "##n"]
    vectors = Vectors(known, np.eye(len(known), dtype=np.int8), format_1_pieces=True)
    expected = [pieces.split().count(piece) / max(len(pieces.split()), 1) for piece in known]
    one, found, _ = vectors.of(["un", word, "fair"])
    np.testing.assert_allclose(found / one[0], expected, atol=1e-6)


@pytest.mark.parametrize(("kind", "shift"), [("window", 0.5), ("svm", 0)])
def test_vectors_tilt_the_odds_of_spans_against_o(monkeypatch, kind, shift):
    spans = [[(word, "B-X" if tag == "X" else "O")] for ((word, tag),) in SENTENCES]

    def scores():
        model = tagger.train(spans, kind, vectors=Vectors.compress(WORDS, TABLE))
        assert model.model.tagset.names[0] == "O"
        return model.decoder.lattice(WORDS, np.arange(81)).emission[:, :2]

    tilted = scores()
    monkeypatch.setattr("tagger.training.gradient._AGAINST_O_WITH_VECTORS", 0)
    np.testing.assert_allclose(scores() - tilted, [[shift, 0]] * 80, atol=0.04)
