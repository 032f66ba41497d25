import subprocess
import sys
from functools import partial

import pytest

from tagger import TaggerError, TaggerWarning, read_corpus
from tagger.core.batch import NO_OFFSET
from tagger.io.formats.conllu_blocks import blocks
from tagger.io.sources import open_lines
from tagger.limits import MAX_TAGS

TEXT = """\
# sent_id = 1
# text = Ada can't
1 Ada Ada PROPN NNP Number=Sing 2 nsubj _ NER=B-PER
2-3 can't _ _ _ _ _ _ _ _
2 ca can AUX MD _ 0 root _ SpaceAfter=No
3 n't not PART RB _ 2 advmod _ _
3.1 go go VERB VB _ _ _ 2:conj _

1 _ _ SYM NFP _ 0 root _ _
2 # # SYM # _ 1 dep _ Gloss=x|NER=B-ORG

"""
TABS = "".join(x if x[0] == "#" else x.replace(" ", "\t") for x in TEXT.splitlines(True))
UPOS = [[("Ada", "PROPN"), ("ca", "AUX"), ("n't", "PART")], [("_", "SYM"), ("#", "SYM")]]


@pytest.mark.parametrize(
    "text",
    [
        TABS,
        TEXT,
        "\ufeff" + TABS.replace("\n", "\r\n").rstrip(),
        TABS.replace("\n\n", "\n \n\t\n"),
        TABS.replace("\n\n", "\n" + "\t" * 9 + "\n"),
        TABS.replace("\n\n", "\n# sent_id = 2\n"),
        TABS.replace("\n", "\t\n"),
        TABS.replace("\n", "  \n"),
    ],
)
def test_words_are_read_and_ranges_and_empty_nodes_are_not(read, text):
    assert read(text) == UPOS


@pytest.mark.parametrize(
    ("label", "column", "labels"),
    [
        ("XPOS", "xpos", ["NNP", "MD", "RB", "NFP", "#"]),
        (5, "xpos", ["NNP", "MD", "RB", "NFP", "#"]),
        ("feats", "feats", ["Number=Sing", "_", "_", "_", "_"]),
        ("ner", "NER", ["B-PER", "O", "O", "O", "B-ORG"]),
    ],
)
def test_any_column_or_misc_key_is_a_label(tmp_path, label, column, labels):
    (tmp_path / "a").write_text(TABS)
    corpus = read_corpus(tmp_path / "a", label=label, conllu_label="deprel")
    assert [tag for sentence in corpus for _, tag in sentence] == labels
    assert corpus.column == column


def test_the_default_column_applies_to_conllu_alone(read):
    assert read(TABS, conllu_label="xpos")[0][0] == ("Ada", "NNP")
    assert read("Ada NNP B-PER\n", conllu_label="xpos") == [[("Ada", "B-PER")]]


def test_feature_columns(read):
    assert read(TABS, label="NER", feature_columns="upos")[0][0] == ("Ada", "PROPN", "B-PER")


def test_an_empty_column_names_those_that_hold_labels(read):
    with pytest.raises(TaggerError, match=r"line 1: .* `label=`: xpos, NER$"):
        read("1\tAda\t_\t_\tNNP\t_\t_\t_\t_\tNER=B-PER\n")
    with pytest.raises(TaggerError, match=r"no labels in Entity.* `label=`: upos, xpos, .*NER"):
        read(TABS, label="Entity")


def test_a_file_without_entities_may_stand_among_others(tmp_path):
    (tmp_path / "a").write_text(TABS)
    (tmp_path / "b").write_text("1\tHi\t_\tINTJ\t_\t_\t_\t_\t_\t_\n")
    assert read_corpus(tmp_path, label="NER")[-1] == [("Hi", "O")]


@pytest.mark.parametrize("fault", [("\tAUX", "\t_"), ("\tAUX", ""), ("2\tca", "two\tca")])
def test_a_faulty_row_is_refused_with_its_line(read, fault):
    with pytest.raises(TaggerError, match="corpus, line 5: "):
        read(TABS.replace(*fault))


def test_conllu_plus(read):
    text = "# global.columns = ID FORM UPOS MY:NE\n1\tAda\tPROPN\tB-PER\n2\tleft\tVERB\t_\n"
    assert read(text) == [[("Ada", "PROPN"), ("left", "VERB")]]
    assert read(text, label="MY:NE") == [[("Ada", "B-PER"), ("left", "O")]]
    assert read("# global.columns = FORM NE\n#\tO\nAda\tB-PER\n") == [
        [("#", "O"), ("Ada", "B-PER")]
    ]


def test_an_eleventh_column_of_entities(read):
    text = "".join(x + "\tO\n" if x[:1].isdigit() else x + "\n" for x in TABS.splitlines())
    assert read(text)[0] == [("Ada", "O"), ("ca", "O"), ("n't", "O")]
    assert read(text, label=4) == UPOS


def test_blocks_keep_every_line(tmp_path):
    (tmp_path / "a").write_text(TABS)
    with open_lines(tmp_path / "a") as lines:
        (block,) = blocks(lines)
    assert "".join(line + "\n" for line in block.lines) == TABS
    assert (block.words[:3].tolist(), block.firsts.tolist()) == ([2, 4, 5], [0, 8])


def corpus_of(tmp_path, *texts, **options):
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.conllu").write_text(text)
    return read_corpus(tmp_path, **options)


@pytest.mark.parametrize(
    ("label", "names"),
    [
        ("all", ["upos", "xpos", "feats", "lemma"]),
        ("upos, LEMMA", ["upos", "lemma"]),
        (["lemma", "NER"], ["lemma", "NER"]),
    ],
)
def test_several_label_columns(tmp_path, label, names):
    corpus = corpus_of(tmp_path, TABS, label=label)
    assert list(corpus.columns) == names
    assert corpus.columns["lemma"].strings() == ["Ada", "can", "not", "_", "#"]
    assert corpus.lines.tolist() == [3, 5, 6, 9, 10]


def test_all_means_the_columns_that_every_file_fills(tmp_path):
    with pytest.warns(TaggerWarning, match="left out xpos, feats, which only some"):
        corpus = corpus_of(tmp_path, TABS, "1\tHi\thi\tINTJ" + "\t_" * 6, label="all")
    assert list(corpus.columns) == ["upos", "lemma"]


def test_lemmas_may_outnumber_the_limit_on_labels(read):
    text = "".join(f"{i + 1}\tw{i}\tl{i}\tX" + "\t_" * 6 + "\n" for i in range(MAX_TAGS + 1))
    assert len(read(text, label="lemma")[0]) == MAX_TAGS + 1


@pytest.mark.parametrize("comment", ["# text = Ada can't\n", ""])
@pytest.mark.parametrize(("opening", "gap"), [("", " "), ("# newpar id = 2\n", "\n\n")])
def test_the_raw_text_is_the_comment_or_follows_space_after(tmp_path, comment, opening, gap):
    text = TABS.replace("# text = Ada can't\n", comment).replace("1\t_", opening + "1\t_")
    raw = corpus_of(tmp_path, text).text
    assert raw.is_gold and raw.string.strip() == f"Ada can't{gap}_ #"
    tokens = [raw.string[start:end] for start, end in zip(raw.start, raw.end, strict=True)]
    assert tokens == ["Ada", "can't", "can't", "_", "#"]


def test_a_text_that_does_not_fit_its_tokens_is_counted(tmp_path):
    with pytest.warns(TaggerWarning, match="does not fit their tokens.*: 1 "):
        corpus = corpus_of(tmp_path, TABS.replace("Ada can't", "Ada really can't"))
    assert (corpus.text.start >= 0).tolist() == [False, False, False, True, True]


def test_a_file_that_says_nothing_of_spaces_has_no_text(tmp_path):
    assert corpus_of(tmp_path, "1\tHi\thi\tINTJ" + "\t_" * 6).text is None


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\n\n# newpar\n\n\n"])
def test_the_size_of_the_blocks_changes_nothing(tmp_path, monkeypatch, gap):
    def contents():
        corpus = corpus_of(tmp_path, TABS.replace("\n\n", gap) * 5)
        text = corpus.text
        return list(corpus), text.string, [x.tolist() for x in (corpus.lines, text.start, text.end)]

    whole = contents()
    assert whole[0] == UPOS * 5
    for size in range(1, 30):
        monkeypatch.setattr("tagger.io.formats.conllu.blocks", partial(blocks, size=size))
        assert contents() == whole


@pytest.mark.parametrize(
    ("text", "words", "starts"),
    [
        ("a  b c", ["a", "b c"], [0, 3]),
        ("a\u3000b", ["a", "\u3000", "b"], [0, 1, 2]),
        ("𝒜\xa0é", ["𝒜", "é"], [0, 2]),
        ("a b", ["ab"], None),
        ("ab", ["a b"], None),
        ("a c", ["a", "b"], None),
        ("a b c", ["a", "b"], None),
        ("a", ["a", "b"], None),
    ],
)
def test_words_are_placed_only_in_a_text_that_fits_them(tmp_path, recwarn, text, words, starts):
    def sentence(text, words):
        rows = (f"{i}\t{word}\t_\tX" + "\t_" * 6 + "\n" for i, word in enumerate(words, 1))
        return f"# text = {text}\n{''.join(rows)}\n"

    other = sentence("x y", ["x", "y"])
    found = corpus_of(tmp_path, other + sentence(text, words) + other).text
    origin = len("\n\nx y ")
    expected = [origin + start for start in starts] if starts else [NO_OFFSET] * len(words)
    assert found.start[2:-2].tolist() == expected
    assert found.string[found.start[-2] : found.end[-1]] == "x y"
    assert len(recwarn) == (starts is None)


def test_reading_does_not_wait_for_the_compiler(tmp_path):
    (tmp_path / "a").write_text(TABS)
    program = "import sys, tagger; tagger.read_corpus(sys.argv[1]); print('numba' in sys.modules)"
    command = [sys.executable, "-c", program, tmp_path / "a"]
    assert subprocess.check_output(command, text=True).strip() == "False"


@pytest.mark.parametrize(
    "above", ["# text = a.\n# text = its gloss\n", "# text = old\n# 1 old\n\n"]
)
def test_only_a_sentence_s_own_first_comment_is_its_text(tmp_path, above):
    rows = "1\ta\t_\tX" + "\t_" * 5 + "\tSpaceAfter=No\n2\t.\t_\tY" + "\t_" * 6 + "\n"
    assert corpus_of(tmp_path, above + rows).text.string.strip() == "a."


def test_one_label_too_many_is_refused_at_its_line(read):
    rows = (f"{i}\ta\t_\tL{i}" + "\t_" * 6 + "\n" for i in range(1, 2 * MAX_TAGS))
    with pytest.raises(TaggerError, match=rf"line {MAX_TAGS + 1}: .*'L{MAX_TAGS + 1}'\]"):
        read("".join(rows))
