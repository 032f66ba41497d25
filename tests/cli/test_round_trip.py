"""Whatever `tagger tag` writes reads back as the same words and tags, or is refused."""

import itertools
import warnings

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import tagger
from tagger import TaggerError, TaggerWarning

HOSTILE = [
    *"#\"',;|/_-*.([{<&\\=1",
    *["#topic", "-DOCSTART-", "word", "Text", "sentence", "<s>", "</s>", "<b>", "EOS", "sep=;"],
    *["2", "1-2", "0.769", "a/b", "a/NN", "a_b", "a|b", "a,b", '""""', '"a,b"', '"a"', "NN", "O"],
    *["&amp;", "␠", "␛", "␛#", "====", "*x*", "T1", "B-X", "e\u0301", "a\u00a0b", "\ufeffa"],
]
WORDS = st.sampled_from(HOSTILE) | st.sampled_from(["Ann", "likes", "Oslo", "rain"])
SENTENCES = st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=1, max_size=3)
OUTPUTS = ["slash", "tsv", "conllu", "jsonl", "entities", "vertical"]
MODELS = [["pos"], ["ner"], ["odd"], ["pos", "ner"], ["ner", "odd"], ["odd", "pos", "ner"]]
OPTIONS = ["", "--confidence", "--greedy", "--nbest 2", "--explain", "--confidence --nbest 2"]


@pytest.fixture(scope="module")
def models(folder):
    """Besides the usual two, a model whose tags are as awkward as the words."""
    tags = itertools.cycle(
        ["nn", "S/NP", "#", "a b", "N;PL", "A=b|C=d", "''", "B_X", "SENT", "<x>"]
    )
    tagger.train([[(word, next(tags)) for word in HOSTILE]] * 3, "hmm").save(folder / "odd")
    return {name: tagger.load(folder / name) for name in ("pos", "ner", "odd")}


@pytest.fixture(scope="module")
def round_trip(run, folder, models):
    def write_and_read(sentences, names, options, output):
        """The words and the tags that are read back; and the tags of each model."""
        (folder / "in").write_text("".join(" ".join(x) + "\n" for x in [[], *sentences]))
        (path := folder / "out").write_text("")
        chosen = " ".join(f"-m {name}" for name in names)
        run(f"{chosen} {options} --input tokens --output {output} -o out in", status=None)
        greedy = "greedy" in options
        tagged = [models[name].tag_sents(sentences, greedy=greedy) for name in names]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "sentences whose `# text`", TaggerWarning)
            corpus = tagger.read_corpus(path, conllu_label="NER" if names == ["ner"] else "xpos")
        return list(itertools.chain(*corpus)), [list(itertools.chain(*each)) for each in tagged]

    return write_and_read


@pytest.mark.parametrize("output", OUTPUTS)
@settings(max_examples=40)
@given(SENTENCES, st.sampled_from(MODELS), st.sampled_from(OPTIONS))
@example([["Ann", "-DOCSTART-", '"a,b"']], ["pos"], "")
@example([["a/NN", "a/NN"]], ["pos"], "")
@example([["1"]], ["pos", "ner"], "--confidence")
def test_any_output_reads_back_or_is_refused(round_trip, output, sentences, names, options):
    try:
        found, expected = round_trip(sentences, names, options, output)
    except TaggerError:
        return
    assert found in expected


@pytest.mark.parametrize("output", ["slash", "tsv", "conllu", "jsonl", "vertical"])
@pytest.mark.parametrize("options", ["", "--confidence"])
@pytest.mark.parametrize("names", [["pos"], ["pos", "ner"]])
def test_ordinary_output_is_not_refused(round_trip, output, options, names):
    found, expected = round_trip([["Ann", "likes", "Oslo", "."], HOSTILE], names, options, output)
    assert found in expected


def test_a_list_of_entities_is_no_corpus(round_trip):
    with pytest.raises(TaggerError, match="lists entities"):
        round_trip([["Ann", "Lee", "likes", "Oslo"]], ["ner"], "", "entities")
