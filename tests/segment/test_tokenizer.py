import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger import TaggerError
from tagger.features.conventions import Conventions
from tagger.io.passage import from_lines, from_text
from tagger.limits import MAX_TOKEN_CHARACTERS
from tagger.segment.tokenizer import token_spans, tokenize

FRAGMENTS = [
    *"aZ1 .,'’\"“-/@#$%(:)\n\r\t😀\u0301\u200d\xa0İ",
    "Mr",
    "U.S",
    "n't",
    "l'",
    "co-",
    "www.",
]
TEXTS = st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)
CONVENTIONS = [
    Conventions(),
    Conventions(False, False, True, True, "$%", clitics=("-il",), elisions=("l'",)),
]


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
    ],
)
def test_default_conventions(tokens):
    text = tokens.replace("|", "")
    assert [text[start:end] for start, end in token_spans(text)] == tokens.replace("|", " ").split()


@pytest.mark.parametrize("conventions", CONVENTIONS)
@pytest.mark.parametrize("divide", [from_text, from_lines])
@given(text=TEXTS)
def test_only_white_space_is_lost(divide, conventions, text):
    passage = divide(text, conventions)
    assert [text[i:j] for i, j in zip(passage.starts, passage.ends, strict=True)] == passage.words
    assert "".join(passage.words) == "".join(text.split())
    assert all(passage.words)
    assert all(passage.starts[1:] >= passage.ends[:-1])
    assert (passage.bounds[0], passage.bounds[-1]) == (0, len(passage.words))


def test_given_tokens_are_parted_only_by_spaces_and_tabs():
    assert tokenize("10\xa0000  don't\t.", None).words() == ["10\xa0000", "don't", "."]


def test_a_token_past_the_limit_is_refused():
    with pytest.raises(TaggerError, match="longer than the limit"):
        token_spans("a" * (MAX_TOKEN_CHARACTERS + 1))
