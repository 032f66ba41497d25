import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagger
from tagger import TaggerError
from tagger.features.conventions import Conventions
from tagger.limits import MAX_TOKEN_CHARACTERS
from tagger.segment.segmenter import Segmenter

FRAGMENTS = [
    *"aZ1 .,'’\"“-/@#$%(:)\n\r\t😀\u0301\u200d\xa0İ",
    "Mr",
    "U.S",
    "n't",
    "l'",
    "co-",
    "www.",
    "1.",
    "in'",
    "-\n",
    "北",
    "。",
    "\u200b",
]
TEXTS = st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)
CONVENTIONS = [
    Conventions(),
    Conventions(False, False, True, True, "$%", clitics=("-il",), elisions=("l'",)),
    Conventions(splits_characters=True),
]


def words(text, lexicon=None):
    return Segmenter(Conventions(), lexicon=lexicon).segment([text]).words()


def visible(text):
    return "".join(text.replace("\u200b", "").replace("\ufeff", "").split())


@pytest.mark.parametrize(
    "tokens",
    [
        "I|'m sure he does|n't|, and they|’ve said we can|not",
        "should|n't|'ve gon|na O'Neill|'s dogs|' '90s",
        "$|3.50 1,200.75 12|% 3:30|pm 1/2 12/31/1999 555-123-4567 21st -5",
        "Dr. Lee of the U.S. met J. Doe|, e.g. at 5 p.m. today|.",
        "(|https://example.org/a_(b)?x=1&y=2|)|, www.example.org|. <|jo.b+x@example.co.uk|>",
        "@jo #tagging AT&T C++ report-2.pdf",
        "good|😀|👍🏽 👨‍👩‍👧 🇫🇷|🇩🇪 ❤️ :-)",
        "well|-|known e-mail re-elect and|/|or 10|-|20 yes|—|no so|--|then",
        '"|Wait|...|what|?!|" It ended|.|Then',
        "cafe\u0301|, E\u0301. हिन्दी|। soft\xadhyphen",
        "’Tis 'twas goin' runnin’ ol' rock 'n' roll",
        "'|a log cabin|' ‘|Berlin|’ Dublin|'s",
        "see ref. 7 in C# (|.NET|) v1.2 Fig.|3",
        "pain|.|12 pain|.|3,4 pain|² 5 km² 2,500|.|Then",
    ],
)
def test_default_conventions(tokens):
    text = tokens.replace("|", "")
    assert words(text) == tokens.replace("|", " ").split()


def test_a_zero_width_space_parts_words():
    assert words("one\u200btwo \u200b three.\u200b \u200e") == ["one", "two", "three", "."]


def test_a_word_that_is_hyphenated_at_a_line_end_is_one_word():
    seen = ["careful", "care", "well", "known", "wellknown", "well-known", "Well-known"]
    known = tagger.train([[(word, "X") for word in seen]], "baseline").model.featurizer.lexicon
    text = "care-\nful re-\r\n  sult well-\nknown two-\nand"
    found = words(text, known)
    assert found[:2] == ["care-\nful", "re-\r\n  sult"]
    assert " ".join(Conventions().plain(found)) == "careful result well - known two - and"


@pytest.mark.parametrize("conventions", CONVENTIONS)
@pytest.mark.parametrize("one_sentence_each", [False, True])
@given(texts=st.lists(TEXTS, max_size=3))
def test_texts_lose_nothing_and_divide_as_they_do_alone(one_sentence_each, conventions, texts):
    segmenter = Segmenter(conventions)
    batch = segmenter.segment(texts, one_sentence_each)
    string, start, end = batch.text.string, batch.text.start, batch.text.end
    assert [string[i:j] for i, j in zip(start, end, strict=True)] == batch.words()
    assert all(batch.words())
    assert all(start[1:] >= end[:-1])
    alone = [segmenter.segment([text], one_sentence_each) for text in texts]
    assert batch.words() == [word for one in alone for word in one.words()]
    assert batch.lengths.tolist() == [length for one in alone for length in one.lengths]
    if not set(string) & set("\u200c\u200d\u200e\u200f\u2060"):
        assert visible("".join(batch.words())) == visible(string)


def test_given_tokens_are_parted_only_by_spaces_and_tabs():
    batch = Segmenter(None).segment(["10\xa0000  don't\t."], one_sentence_each=True)
    assert batch.words() == ["10\xa0000", "don't", "."]


def test_a_token_past_the_limit_is_refused():
    with pytest.raises(TaggerError, match="longer than the limit"):
        words("a" * (MAX_TOKEN_CHARACTERS + 1))


def test_a_segmenter_that_must_forget_its_words_divides_as_before(monkeypatch):
    texts = [" ".join(f"Word{i}'s {j}," for j in range(30)) for i in range(6)]
    expected = [words(text) for text in texts]
    monkeypatch.setattr("tagger.segment.types._MOST_ENTRIES", 90)
    monkeypatch.setattr("tagger.segment.types._FIRST_CHUNKS", 8)
    segmenter = Segmenter(Conventions())
    assert [segmenter.segment([text]).words() for text in texts] == expected
