import random

import pytest

from tagger import TaggerError
from tagger.core.arrays import split
from tagger.core.results import character_offsets
from tagger.features.conventions import Conventions
from tagger.io.inputs import read_chunks
from tagger.io.inputs.chunk import Reading
from tagger.segment.segmenter import Segmenter

SEGMENTER = Segmenter(Conventions())


@pytest.fixture
def read(tmp_path):
    def batches(text, format, size=7_000):
        path = tmp_path / "input"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        chunks = read_chunks(path, format, Reading(size=size, output="jsonl"), SEGMENTER)
        return [chunk.batch(SEGMENTER) for chunk in chunks]

    return batches


def sentences(batches):
    return [words for batch in batches for words in split(batch.words(), batch.bounds)]


def places(batches):
    return [place for batch in batches for place in character_offsets(batch)[0].tolist()]


@pytest.mark.parametrize("gaps", [[" "], [" ", "\n", "\r\n\r\n"], [""]])
def test_chunks_divide_text_as_the_whole_is_divided(read, gaps):
    rng = random.Random(0)
    choices = ["Mr. Ito left at 5 p.m. today.", "Was it raining then?", "The café isn't open."]
    text = "".join(rng.choice(choices) + rng.choice(gaps) for _ in range(2_000))
    chunks, whole = read(text, "text"), [SEGMENTER.segment([text])]
    assert len(chunks) > 4
    assert sentences(chunks) == sentences(whole)
    assert places(chunks) == places(whole)


@pytest.mark.parametrize("unit", ["word ", "word,", " ", "\n"])
def test_chunks_stay_small_without_any_sentence_end(read, unit):
    chunks = read(unit * 50_000, "text")
    assert max(len(batch.text.string) for batch in chunks) < 14_000
    assert "".join(word for batch in chunks for word in batch.words()) == unit.strip() * 50_000
    assert {word for batch in chunks for word in batch.words()} <= {"word", ","}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("size", [1, 2, 5, 1000])
def test_each_line_is_a_sentence(read, newline, size):
    text = "\ufeff" + newline.join(["", "Né. Isn't", "", " ", "b c"])
    assert sentences(read(text, "lines", size)) == [
        [],
        ["Né", ".", "Is", "n't"],
        [],
        [],
        ["b", "c"],
    ]
    assert sentences(read(text + newline, "tokens", size)) == [
        [],
        ["Né.", "Isn't"],
        [],
        [],
        ["b", "c"],
    ]


def test_the_words_of_a_table_are_found_in_its_file(read):
    rest = "\t_" * 7
    text = f"# text = 1 so so\r\n1\t1\t1{rest}\r\n2\tso\tso{rest}\r\n3\tso\tso{rest}\r\n\r\n"
    expected = [text.index(f"\n{n}\t") + 3 for n in "123"]
    assert places(read(text, "conllu")) == expected
    assert places(read("an\tDT\nDT\tNN\n\na\tDT\n", "columns")) == [0, 6, 13]


@pytest.mark.parametrize(
    ("data", "format", "message"),
    [
        (b"fine\ncaf\xe9\n", "text", "line 2.*encoding="),
        (b"fine\ncaf\xe9\n", "lines", "line 2.*encoding="),
        ("Plain text.".encode("utf-16-le"), "text", "UTF-16"),
        ("a " * 1_100_000, "tokens", "line 1.*longer than the limit"),
        ("a" * 2_000_000, "text", "input.*longer than the limit"),
    ],
    ids=["text", "lines", "utf-16", "sentence", "token"],
)
def test_refusals_name_their_cause(read, data, format, message):
    with pytest.raises(TaggerError, match=message):
        read(data, format, 1 << 19)
