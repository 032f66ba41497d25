import pytest

import tagger
from tagger import TaggerError, TaggerWarning

FORMAT = "#FORMAT=WebAnno TSV 3.3\n"
ENTITIES = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value\n"
TAGS = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue|coarseValue\n"
RELATIONS = "#T_RL=webanno.custom.Link|kind|BT_webanno.custom.Thing\n"
ROWS = r"""

#Text=🎉 Mia Roth, Leo Ida
1-1 0-2 🎉 SYM X _ _ _ _
1-2 3-6 Mia NNP X Q1[1] PER[1] _ _
1-3 7-11 Roth NNP X Q1[1] PER[1] _ _
1-4 11-12 , , X _ _ _ _
1-5 13-16 Leo NNP X * PER knows 1-2
1-6 17-20 Ida NNP X * PER _ _

#Sentence.id=s2
#Text=a\_b
2-1 21-24 a\_b NN X * USER\_ID _ _
""".replace(" ", "\t")
FILE = FORMAT + TAGS + ENTITIES + RELATIONS + ROWS


def labels(sentences):
    return [" ".join(tag for _, tag in sentence) for sentence in sentences]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\t\n"])
def test_entities_are_read_by_default(read, end):
    sentences = read(FILE.replace("\n", end))
    assert labels(sentences) == ["O B-PER I-PER O B-PER B-PER", "B-USER_ID"]
    assert sentences[1] == [("a_b", "B-USER_ID")]


def test_words_keep_their_lines_and_spacing(tmp_path):
    (tmp_path / "a.tsv").write_text(FILE, "utf-8")
    (tmp_path / "b.tsv").write_text(FORMAT + "\n\n#Text=Hi\n1-1\t0-2\tHi\t\n")
    with pytest.warns(TaggerWarning, match="no annotations: 1"):
        corpus = tagger.read_corpus(tmp_path)
    assert corpus.lines.tolist() == [8, 9, 10, 11, 12, 13, 17]
    assert corpus.text.string.strip() == "🎉 Mia Roth, Leo Ida a_b"


@pytest.mark.parametrize("label", ["pos", "PosValue", "POS.PosValue", 4])
def test_another_layer_can_be_chosen(read, label):
    assert labels(read(FILE, label=label)) == ["SYM NNP NNP , NNP NNP", "NN"]


def test_two_layers_of_spans_need_a_choice(read):
    with pytest.raises(TaggerError, match=r"`label=`: Mood.kind, .*NamedEntity.value"):
        read(FILE.replace(TAGS, "#T_SP=webanno.custom.Mood|kind|strength\n"))


def test_rows_with_no_header(read):
    rows = "1-1\t0-3\tMia\tPER[1]\n1-2\t4-8\tRoth\tPER[1]\n1-3\t9-12\tran\t_\n"
    assert labels(read(rows)) == ["B-PER I-PER O"]
    header = FORMAT + "#T_SP=webanno.custom.Name|\n\n\n"
    assert labels(read(header + rows.replace("PER", "*"))) == ["B-Name I-Name O"]


def test_stacked_spans_parts_of_tokens_and_spans_across_sentences(read):
    rows = """
        1-1 0-3 St. LOC[1]|TITLE[2]
        2-1 4-8 Ives LOC[1]
        2-2 9-18 Oslofjord _
        2-2.1 9-13 Oslo LOC
        2-3 19-22 bay *
    """
    content = "\n".join("\t".join(row.split()) for row in rows.split("\n"))
    with pytest.warns(TaggerWarning, match="no label.*overlap.*cuts a token"):
        [sentence] = read(FORMAT + "#T_SP=webanno.custom.Span|label\n" + content)
    assert sentence[1:4] == [("Ives", "I-LOC"), ("Oslo", "B-LOC"), ("fjord", "O")]
