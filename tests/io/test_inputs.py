import random

import pytest

from tagger import TaggerError
from tagger.core.arrays import split
from tagger.features.conventions import Conventions
from tagger.io import inputs
from tagger.io.passage import from_text
from tagger.segment.memo import Memo


@pytest.fixture
def read(tmp_path):
    def passages(text, format, size=7_000, **options):
        path = tmp_path / "input"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return [
            x.passage() for x in inputs.read_pieces(path, format, Conventions(), size, **options)
        ]

    return passages


def sentences(passages):
    return [words for passage in passages for words in split(passage.words, passage.bounds)]


def places(passages):
    return [place for passage in passages for place in passage.places.tolist()]


@pytest.mark.parametrize("gaps", [[" "], [" ", "\n", "\r\n\r\n"], [""]])
def test_pieces_divide_text_as_the_whole_is_divided(read, gaps):
    rng = random.Random(0)
    choices = ["Mr. Ito left at 5 p.m. today.", "Was it raining then?", "The café isn't open."]
    text = "".join(rng.choice(choices) + rng.choice(gaps) for _ in range(2_000))
    pieces, whole = read(text, "text"), [from_text(text, Conventions())]
    assert len(pieces) > 4
    assert sentences(pieces) == sentences(whole)
    assert places(pieces) == places(whole)
    assert [x for piece in pieces for x in piece.spaced] == whole[0].spaced.tolist()


@pytest.mark.parametrize("unit", ["word ", "word,", " ", "\n"])
def test_pieces_stay_small_without_any_sentence_end(read, unit):
    text = unit * 50_000
    pieces = read(text, "text")
    assert max(len(piece.text) for piece in pieces) < 14_000
    assert "".join(piece.text for piece in pieces) == text
    assert {word for piece in pieces for word in piece.words} <= {"word", ","}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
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
    assert places(read(text, "conllu", locate=True)) == expected
    assert places(read("an\tDT\nDT\tNN\n\na\tDT\n", "columns", locate=True)) == [0, 6, 13]


@pytest.mark.parametrize(
    ("data", "format", "message"),
    [
        (b"fine\ncaf\xe9\n", "text", "line 2.*--encoding"),
        (b"fine\ncaf\xe9\n", "lines", "line 2.*--encoding"),
        ("Plain text.".encode("utf-16-le"), "text", "UTF-16"),
        ("a " * 1_100_000, "tokens", "line 1.*longer than the limit"),
        ("a" * 2_000_000, "text", "input.*longer than the limit"),
    ],
    ids=["text", "lines", "utf-16", "sentence", "token"],
)
def test_refusals_name_their_cause(read, data, format, message):
    with pytest.raises(TaggerError, match=message):
        read(data, format, 1 << 19)


def test_the_memo_is_bounded():
    memo = Memo(len)
    assert sum(memo[str(n)] for n in range(100_000, 300_000)) == 6 * 200_000
    assert len(memo) < 100_000
