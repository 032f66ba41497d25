"""Every real corpus reads with no option, and agrees with a count made another way."""

import re
import zipfile

import conllu
import pytest

from tagger import read_corpus

pytestmark = pytest.mark.filterwarnings("ignore::tagger.TaggerWarning")

# For each corpus: its archive, its files there, and a pattern that matches once for each token.
ROW = rb"(?m)^(?!-DOCSTART-)\S+ \S+ \S+$"
NAMED = {
    "treebank": ("treebank", r".*\.mrg", rb"\((?!-NONE-)[^\s()]+ [^\s()]+\)"),
    "brown": ("brown", r".*/c[a-r]\d\d", rb"\S+"),
    "masc": ("masc_tagged", r".*/(spoken|written)/.*\.txt", rb"(?<!\S)\S+_[^\s_]+(?!\S)"),
    "conll2000": ("conll2000", r".*\.txt", ROW),
    "conll2002-es": ("conll2002", r".*/esp\..*", ROW),
    "conll2002-nl": ("conll2002", r".*/ned\..*", ROW),
}


@pytest.mark.parametrize("name", NAMED)
def test_named_corpora(shared, name):
    package, files, token = NAMED[name]
    with zipfile.ZipFile(shared / f"nltk_data/corpora/{package}.zip") as archive:
        texts = [archive.read(x) for x in archive.namelist() if re.fullmatch(files, x)]
    assert read_corpus(name).token_count == sum(len(re.findall(token, text)) for text in texts)


@pytest.mark.parametrize(
    ("name", "sentences", "tokens"),
    [
        ("treebank:train", 3_396, 81_793),
        ("treebank:test", 518, 12_291),
        ("conll2000:train", 8_936, 211_727),
        ("conll2000:test", 2_012, 47_377),
    ],
)
def test_published_sizes(shared, name, sentences, tokens):
    corpus = read_corpus(name)
    assert (len(corpus), corpus.token_count) == (sentences, tokens)


@pytest.mark.parametrize(
    ("folder", "token"),
    [
        ("ud-english-ewt", rb"(?m)^\d+\t([^\t]+)\t[^\t]+\t([^\t]+)"),
        ("uner-english-ewt", rb"(?m)^\d+\t([^\t]+)\t([^\t]+)"),
        ("wnut17", rb"(?m)^(\S+)\t(\S+)$"),
        ("btc", rb"(?m)^ *([^ \t\n][^\t\n]*?) *\t(\S+)$"),
        ("wikigold", rb"(?m)^(?!-DOCSTART-)(\S+) (\S+)$"),
    ],
)
def test_folders_of_files(shared, folder, token):
    paths = [x for x in sorted((shared / "data" / folder).iterdir()) if x.stem != "LICENSE"]
    expected = [pair for path in paths for pair in re.findall(token, path.read_bytes())]
    corpus = read_corpus(shared / "data" / folder)
    assert [(w.encode(), t.encode()) for sentence in corpus for w, t in sentence] == expected


def test_conllu_agrees_with_the_conllu_package(shared):
    path = shared / "data/ud-english-ewt/en_ewt-ud-dev.conllu"
    assert read_corpus(path, label="xpos") == [
        [(token["form"], token["xpos"]) for token in sentence if isinstance(token["id"], int)]
        for sentence in conllu.parse(path.read_text("utf-8"))
    ]


def test_penn_pos_files(shared, tmp_path):
    with zipfile.ZipFile(shared / "nltk_data/corpora/treebank.zip") as archive:
        names = [name for name in archive.namelist() if "/tagged/" in name]
        archive.extractall(tmp_path, names)
        tokens = sum(len(re.findall(rb"\S+/\S+", archive.read(x))) for x in names if ".pos" in x)
    assert read_corpus(tmp_path).token_count == tokens


def test_brown_maps_to_the_universal_tags(shared):
    corpus = read_corpus("brown:test", tagset="universal")
    assert len(corpus.labels) == 12
    assert {tag for sentence in corpus for word, tag in sentence if word == "said"} <= {
        "VERB",
        "ADJ",
    }
