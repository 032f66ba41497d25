"""Types that are known by their hashes are those that a dict would tell apart."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.errors import TaggerError
from tagger.limits import MAX_TOKEN_CHARACTERS
from tagger.models.word_types import WordTypes

# Empty texts, the separator, the character that joins prefixes, and more than one width.
texts = st.text("\0\1:aé\U0010ffff", max_size=3)


@given(st.integers(0, 2), st.data())
def test_types_are_numbered_as_by_a_dict(columns, data):
    token = st.tuples(*[texts] * (columns + 1)) if columns else texts
    types, expected = WordTypes(1000, columns), {}
    for batch in data.draw(st.lists(st.lists(token, max_size=40), max_size=4)):
        unseen = [seen for seen in dict.fromkeys(batch) if seen not in expected]
        numbers, new = types.number(batch)
        assert numbers.tolist() == [expected.setdefault(x, len(expected) + 1) for x in batch]
        assert new == unseen


def test_there_is_room_for_exactly_so_many():
    words = list(map(str, range(5000)))
    types = WordTypes(len(words), 0)
    assert types.number(words * 2)[0].tolist() == list(range(1, 5001)) * 2
    assert types.number(["0", "one more"]) is None


@pytest.mark.parametrize(
    "word", [None, b"a", ["a"], "a" * (MAX_TOKEN_CHARACTERS + 1)], ids=range(4)
)
def test_what_is_no_word_is_refused_and_not_counted(word):
    types = WordTypes(10, 0)
    with pytest.raises(TaggerError, match="word"):
        types.number(["new", word])
    assert types.number(["new"])[1] == ["new"]
