import pytest

from tagger import TaggerError, read_corpus
from tagger.io.formats.columns import untagged
from tagger.io.sources import open_lines

SENTENCES = [
    [("Tom", "NP"), ("&", "CC"), ("Jo", "NP"), (".", "SENT")],
    [("<", "SYM"), ("go", "VV")],
]
ROWS = (
    "Tom\tNP\tTom\n{}&amp;\tCC\t&amp;\nJo\tNP\tJo\n{}.\tSENT\t.\n{}&lt;\tSYM\t&#60;\ngo\tVV\tgo\n"
)
VERTICAL = (
    '<?xml version="1.0"?>\n<!-- a sample -->\n<text id="a" title="x > y, z">\n<s>\n'
    + ROWS.format('<hi rend="bold">\n', "</hi>\n<g/>\n", "</s>\n<s>\n")
    + "</s>\n</text>\n"
)


@pytest.mark.parametrize(
    "text",
    [
        VERTICAL,
        VERTICAL.replace("\t", " "),
        VERTICAL.replace("\n<", "\n  <"),
        VERTICAL.replace("</s>\n<s>", "</s><s>"),
        VERTICAL.replace("s>", "sentence>"),
        VERTICAL.replace("<s>\n", "").replace("</s>\n", ""),
        ROWS.format("", "", "").replace("&amp;", "&").replace("&lt;", "<"),
    ],
)
def test_tags_stand_between_tokens_and_entities_are_characters(read, text):
    assert read(text) == SENTENCES


def test_without_xml_an_entity_is_kept_as_written(read):
    assert read("R&amp;D\tNN\npays\tVBZ\n")[0][0] == ("R&amp;D", "NN")


def test_treetagger_s_full_stops_end_sentences_only_where_nothing_else_does(read):
    german = "Er\tPPER\n:\t$.\nja\tPTKANT\n.\t$.\nSo\tADV\n!\t$.\n"
    assert list(map(len, read(german))) == [4, 2]
    assert list(map(len, read("Go\tVV\n!\tSENT\n''\t''\n\nNo\tUH\n.\tSENT\n"))) == [3, 2]


def test_lemmas_are_read_beside_the_tags(tmp_path):
    (tmp_path / "a.vrt").write_text(VERTICAL)
    corpus = read_corpus(tmp_path, label="pos,lemma")
    assert list(corpus) == SENTENCES
    assert corpus.columns["lemma"].strings() == ["Tom", "&", "Jo", ".", "<", "go"]
    assert corpus.lines.tolist() == [5, 7, 8, 11, 14, 15]


def test_words_to_tag_come_with_their_lines(tmp_path):
    (tmp_path / "a.vrt").write_text('<text id="a">\n<s>\nTom\n<g/>\n&amp;\n</s>\n<s>\ngo\n</s>\n')
    with open_lines(tmp_path / "a.vrt") as lines:
        assert list(untagged(lines)) == [(["Tom", "&"], [3, 5]), (["go"], [8])]


ONTONOTES = """\
#begin document (nw/x/01); part 000
nw/x/01  0  0    Mia  NNP  (TOP(S(NP*     -   -  -  -  (PERSON*  (ARG0*  (3
nw/x/01  0  1     de   IN           *     -   -  -  -         *       *   -
nw/x/01  0  2    Vos  NNP          *)     -   -  -  -        *)      *)  3)
nw/x/01  0  3   left  VBD        (VP* leave  01  1  -         *    (V*)   -
nw/x/01  0  4   Peru  NNP    (NP*))))     -   -  -  -     (GPE) (ARG1*)   -

nw/x/01  0  0      #   NN    (TOP(NP*     -   -  -  -         *   -
nw/x/01  0  1  today   NN         *))     -   -  -  -    (DATE)   -

#end document
"""


@pytest.mark.parametrize("options", [{}, {"word_column": 4, "label": 11}, {"label": "ner"}])
def test_ontonotes_entities(read, options):
    assert read(ONTONOTES, **options) == [
        [
            ("Mia", "B-PERSON"),
            ("de", "I-PERSON"),
            ("Vos", "I-PERSON"),
            ("left", "O"),
            ("Peru", "B-GPE"),
        ],
        [("#", "O"), ("today", "B-DATE")],
    ]


def test_a_document_s_name_is_not_taken_for_the_words(read):
    assert read(ONTONOTES.replace("nw/x/01", "news"))[0][0] == ("Mia", "B-PERSON")


def test_ontonotes_tags(read):
    assert read(ONTONOTES, word_column=4, label=5)[1] == [("#", "NN"), ("today", "NN")]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (("        *)      *)", "         *      *)"), "line 2: .*inside another"),
        (("(DATE)", "(DATE*"), "line 8: .*lacks its closing"),
        ((" de ", " de la "), "line 3: expected 13 columns"),
    ],
)
def test_faulty_ontonotes_rows_are_refused(read, fault, message):
    with pytest.raises(TaggerError, match=message):
        read(ONTONOTES.replace(*fault), word_column=4, label=11)
