import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger import Corpus, read_corpus
from tagger.features.conventions import Conventions
from tagger.segment.segmenter import Segmenter


def learn(*sentences):
    return Conventions.learn(Corpus.of([[(w, "X") for w in s.split()] for s in sentences * 12]))


PENN = learn(
    "`` It is n't a well-known firm , '' said Mr. Lee -LRB- who owns 1\\/2 -RRB- -- and left ... ."
)
WEB = learn('" It is n\'t a well - known firm " ( or a shop / store ) .')


@pytest.mark.parametrize(
    ("conventions", "tokens"),
    [
        (PENN, "the U.S.-based long-term and/or plan|'s cost|: $|5"),
        (WEB, "the U.S.|-|based long|-|term and|/|or plan|'s cost|: $|5"),
        (learn("the dog's bowl isn't $5 or 10% ."), "we're at Ann's with $7 and 3%"),
        (learn("'s Avonds zien de kinderen foto's en auto's ."), "de baby's zo'n cannot"),
        (learn("L' ami qu' il voit , dit -il ."), "l'|eau qu'|elle boit|, aujourd'hui pense|-il"),
        (learn("Vive en la Avda. Sol ."), "la Avda. Luna es dont"),
        (learn("Er kam am 12. Mai ."), "am 3. Juni"),
        (learn("Byl to prof . Novák z Brna ."), "to prof|. Malý"),
    ],
)
def test_text_is_divided_as_the_corpus_is(conventions, tokens):
    batch = Segmenter(conventions).segment([tokens.replace("|", "")])
    assert batch.words() == tokens.replace("|", " ").split()


def test_words_are_spelled_as_the_corpus_spells_them():
    words = ["“", "”", "(", "]", "-LRB-", "``", "3/4", "n’t", "cafe\u0301", "—", "…", ""]
    assert " ".join(PENN.plain(words)) == "`` '' -LRB- -RRB- -LRB- `` 3\\/4 n't café -- ... "
    assert " ".join(WEB.plain(words)) == '" " ( ) ( " 3/4 n\'t café - … '


@pytest.mark.parametrize("conventions", [PENN, WEB, Conventions()])
@given(words=st.lists(st.text() | st.text("\\/“”‘’'`\"(—e\u0301\xad", max_size=4)))
def test_respelling_twice_changes_nothing_more(conventions, words):
    once = conventions.plain(words)
    assert conventions.plain(once) == once


@pytest.mark.parametrize(
    "directed",
    [
        "It is 9 '' wide and `` cheap '' too .",
        "It is 9 '' by 4 '' and `` cheap '' too .",
        "`` It is 9 '' wide , '' he said .",
        "In 1990 `` the top 10 '' was new .",
    ],
)
def test_an_inch_mark_opens_and_closes_no_quotation(directed):
    words = directed.replace("``", '"').replace("''", '"').split()
    assert PENN.direct_quotes(words, np.array([0, len(words)])) == directed.split()


def test_quotes_among_tokens_are_directed_by_their_place():
    words = '" Go " and " stay . | We will , " he said . | Yes . "'.replace("| ", "").split()
    directed = PENN.direct_quotes(words, np.array([0, 7, 14, 17]))
    assert " ".join(directed) == "`` Go '' and `` stay . We will , '' he said . Yes . ''"


@pytest.mark.parametrize("name", ["conll2002-es", "conll2002-nl"])
def test_other_languages_get_no_english_rules(shared, name):
    conventions = Conventions.learn(read_corpus(f"{name}:train"))
    assert not conventions.clitics
    assert not conventions.splits_hyphens
