"""What is read is checked, so that a wrong guess or option does not train a poor model."""

import pytest

import tagger
from tagger import TaggerError, TaggerWarning, read_corpus
from tagger.io.reading import label_columns

ROWS = [
    "1 Dogs dog NNS 0.981",
    "2 chased chase VBD 0.769",
    "3 two two CD 1.000",
    "4 cats cat NNS 0.500",
]
TABLE = "\n".join(ROWS) + "\n"
TAGGED = [[("Dogs", "NNS"), ("chased", "VBD"), ("two", "CD"), ("cats", "NNS")]]


@pytest.mark.parametrize(
    "text",
    [
        "a\tDT\n\ncat\tNN\n\nsat\tVBD\n\n.\t.\n",
        "word,tag\r\n\r\na,DT\r\n\r\ncat,NN\r\n\r\nsat,VBD\r\n\r\nhere,RB\r\n",
        "sentence_id,word,tag\n1,a,DT\n2,cat,NN\n3,sat,VBD\n4,here,RB\n",
        "a/DT\ncat/NN\nsat/VBD\nhere/RB\n",
        '{"tokens": ["a"], "tags": ["DT"]}\n' * 4,
    ],
)
def test_sentences_of_one_token_are_refused(read, text):
    with pytest.raises(TaggerError, match=r"single token.*`format=`"):
        read(text)


def test_they_are_read_once_the_format_is_named(read):
    with pytest.warns(TaggerWarning, match="single token"):
        assert len(read("a/DT\ncat/NN\nsat/VBD\nhere/RB\n", format="slash")) == 4


def test_one_such_file_among_others_is_named(tmp_path):
    (tmp_path / "a.tsv").write_text("a\tDT\ncat\tNN\n\n" * 200)
    (tmp_path / "b.tsv").write_text("a\tDT\n\ncat\tNN\n\n" * 10)
    with pytest.raises(TaggerError, match=r"b\.tsv: nearly every"):
        read_corpus(tmp_path)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TABLE, {"label": 3}, "like lemmas.*`label='pos,lemma'`"),
        (TABLE, {"label": "lemma"}, "like lemmas"),
        ("id word lemma pos p\n" + TABLE, {"label": "lemma"}, "like lemmas"),
        (TABLE, {"label": 5}, "like probabilities"),
        (TABLE, {"label": 1}, "like the numbers of the tokens"),
        (TABLE, {"word_column": 4, "label": 2}, "like words.*`word_column=`"),
        ("Dogs\tdog\nchased\tchase\ncats\tcat\n", {}, "like lemmas"),
        ("Dogs/0.98 chased/0.77\n", {}, "like probabilities"),
    ],
)
def test_labels_that_are_something_else_are_refused(read, text, options, message):
    with pytest.raises(TaggerError, match=message):
        read(text, **options)


def test_the_column_of_tags_is_found_among_them(read, tmp_path):
    assert read(TABLE) == TAGGED
    assert label_columns(tmp_path / "corpus") == ["4"]


@pytest.mark.parametrize(
    "token",
    ["{0}/{1}/0.769 ", "{0}/X/1.000/{1}/1.000 ", "{0}\t{1}\t0.769\n", "{0}\t{1}\t1.000\n"],
)
def test_confidence_is_not_learned_as_a_tag(read, token):
    assert read("".join(token.format(*pair) for pair in TAGGED[0])) == TAGGED


@pytest.mark.parametrize(
    "lines", [["can\tMD", "can\tNN"], ["a\tat"], ["can MD", "tin NN"], ["a,DT", "b,NN"]]
)
def test_a_gazetteer_of_tagged_words_points_to_the_lexicon(tmp_path, lines):
    (tmp_path / "list").write_text("\n".join(lines))
    for source in (tmp_path / "list", lines):
        with pytest.raises(TaggerError, match="`lexicon=`"):
            tagger.train(TAGGED, gazetteers={"mine": source})


def test_a_gazetteer_may_end_its_entries_in_capitals():
    towns = ["Baltimore, MD", "Gary, IN", "Reno NV", "Oslo\t"]
    assert tagger.train(TAGGED, "window", gazetteers={"towns": towns}).tag(["two"]) == [
        ("two", "CD")
    ]
