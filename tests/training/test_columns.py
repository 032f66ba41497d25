"""One model for UPOS, XPOS, features and lemmas, on a small invented language."""

import io
import random

import pytest
from click.testing import CliRunner
from udtools import Validator, udeval

import tagger
from tagger.cli import main

NOUNS = ["tal", "mor", "bek", "sun", "rid", "gal", "pom", "lut", "nev", "dok", "vir", "zam"]
VERBS = ["kop", "wen", "lis", "dur", "fam", "jot"]


def noun_phrase(stem, is_plural, case):
    """The noun's ending shows its number, but only the article shows its case."""
    features = f"Case={case}|Number={'Plur' if is_plural else 'Sing'}"
    article = ("le" if case == "Nom" else "lo", "le", "DET", "D", f"Case={case}")
    return [article, (stem + "ik" * is_plural, stem, "NOUN", "NP" if is_plural else "NS", features)]


def sentence(chance, nouns):
    """Tokens, each a form and its words. The token `alo` is the words `a lo`."""
    verb, is_past = chance.choice(VERBS), chance.random() < 0.5
    form, tense = (f"ge{verb}t", "Past") if is_past else (f"{verb}a", "Pres")
    subject, (article, noun) = (
        noun_phrase(chance.choice(nouns), chance.random() < 0.5, case) for case in ("Nom", "Acc")
    )
    words = [*subject, (form, f"{verb}en", "VERB", "V", f"Tense={tense}")]
    tokens = [(word[0].capitalize(), [(word[0].capitalize(), *word[1:])]) for word in words[:1]]
    tokens += [(word[0], [word]) for word in words[1:]]
    tokens.append(("alo", [("a", "a", "ADP", "P", "_"), article]))
    return [*tokens, (noun[0], [noun]), (".", [(".", ".", "PUNCT", ".", "_")])]


def write_treebank(path, count, nouns):
    chance, lines = random.Random(0), []
    for tokens in (sentence(chance, nouns) for _ in range(count)):
        lines.append("# text = " + " ".join(form for form, _ in tokens).replace(" .", "."))
        number = 1
        for form, words in tokens:
            if len(words) > 1:
                lines.append(f"{number}-{number + 1}\t{form}" + "\t_" * 8)
            for word in words:
                lines.append("\t".join([str(number), *word, *"____"]))
                number += 1
        lines.append("")
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("columns")
    train = write_treebank(folder / "train.conllu", 150, NOUNS)
    write_treebank(folder / "test.conllu", 20, ["fud", "hap", "wol"])
    tagger.train(tagger.read_corpus(train, label="all")).save(folder / "model")
    return folder


def test_new_words_get_every_column(folder):
    model = tagger.load(folder / "model")
    result = tagger.evaluate(model, tagger.read_corpus(folder / "test.conllu", label="all"))
    scores = {name: column.score for name, column in result.columns.items()}
    assert scores == dict.fromkeys(["upos", "xpos", "feats", "lemma"], 1.0)
    token = model.tag_text("Le tal gebirt alo mor.")[0].tokens[2]
    assert (token.tag, token.upos, token.feats, token.lemma) == (
        "VERB",
        "VERB",
        "Tense=Past",
        "biren",
    )


def test_a_word_has_the_lemma_of_its_plain_form(folder):
    tokens = tagger.load(folder / "model").tag_text("Le ta-\nlik kopa alo fe\u0301dik.")[0].tokens
    assert [tokens[1].lemma, tokens[-2].lemma] == ["tal", "féd"]


def test_the_columns_agree_even_on_nonsense(folder):
    gold = tagger.read_corpus(folder / "train.conllu", label="all")
    seen = set(zip(*(gold.columns[x].strings() for x in ("upos", "xpos", "feats")), strict=True))
    chance = random.Random(0)
    text = " ".join(
        "".join(chance.choices("aeiklogt.", k=chance.randint(1, 6))) for _ in range(300)
    )
    tokens = [
        x for sentence in tagger.load(folder / "model").tag_text(text) for x in sentence.tokens
    ]
    assert {(x.upos, x.xpos, x.feats) for x in tokens} <= seen
    assert all(x.lemma for x in tokens)


@pytest.mark.parametrize("label", [["lemma"], ["feats", "upos"], ["xpos", "lemma"]])
def test_the_first_column_that_is_listed_is_the_tag(folder, label):
    model = tagger.train(tagger.read_corpus(folder / "train.conllu", label=label))
    expected = {"lemma": "tal", "feats": "Case=Nom|Number=Plur", "xpos": "NP"}[label[0]]
    assert model.tag(["Le", "talik", "kopa"])[1] == ("talik", expected)


def tagged(folder, text):
    """What `tagger tag --output conllu` writes."""
    (folder / "raw.txt").write_text(text, "utf-8")
    options = ["-m", folder / "model", "--output", "conllu", "-o", folder / "out.conllu"]
    result = CliRunner().invoke(main, ["tag", *map(str, [folder / "raw.txt", *options])])
    assert result.exit_code == 0, result.output
    return folder / "out.conllu"


def test_the_output_is_valid_conllu(folder):
    text = 'Le tal kopa alo mor.  "Alo\tmorik," le\nbek gelist alo.\n\nALO _ #1 😀 a\xa0b https://x.org/a|b'
    output, messages = tagged(folder, text), io.StringIO()
    assert "\n4-5\talo\t" in output.read_text("utf-8")
    assert Validator(lang="ud", level=1, output=messages).validate_files([str(output)]).passed()
    output.write_text(output.read_text("utf-8").replace("4-5", "5-4"), "utf-8")
    assert not Validator(lang="ud", level=1, output=messages).validate_files([str(output)]).passed()


def with_dummy_heads(path):
    rows = [line.split("\t") for line in path.read_text("utf-8").split("\n")]
    for row in rows:
        if row[0].isdigit():
            row[6:8] = ("0", "root") if row[0] == "1" else ("1", "dep")
    return udeval.load_conllu(io.StringIO("\n".join(map("\t".join, rows))), "", {})


def test_raw_scores_are_the_official_scorers(folder):
    # The model cannot know these conventions: `alo` stays whole, and a noun holds a space.
    path = write_treebank(folder / "odd.conllu", 20, ["fud", "alo", "wol tal", "ik. Le"])
    gold = tagger.read_corpus(path, label="all")
    ours = tagger.evaluate(tagger.load(folder / "model"), gold, raw=True)
    official = udeval.evaluate(*map(with_dummy_heads, (path, tagged(folder, gold.text.string))))
    scores = [ours.token_f1, ours.word_f1, ours.sentence_f1, *(x.f1 for x in ours.columns.values())]
    names = ["Tokens", "Words", "Sentences", "UPOS", "XPOS", "UFeats", "Lemmas"]
    assert scores == pytest.approx([official[name].f1 for name in names])
    assert max(scores) < 1


@pytest.fixture
def two_words(tmp_path):
    rows = "1\tDogs\tdog\tNOUN\tNNS\t_\t_\t_\t_\t_\n2\tbark\t?\tVERB\tVBP\t_\t_\t_\t_\t_\n\n"
    (tmp_path / "two.conllu").write_text(rows * 3)
    return tmp_path / "two.conllu"


def test_an_unknown_label_is_not_learned_as_a_lemma(two_words):
    with pytest.raises(tagger.TaggerError, match="unknown label in lemma"):
        tagger.read_corpus(two_words, label="all", unknown_label="?")


def test_accuracy_scores_the_corpus_s_own_column(two_words):
    model = tagger.train(tagger.read_corpus(two_words, label="all"))
    assert model.accuracy(tagger.read_corpus(two_words, label="xpos")) == 1


def test_going_on_takes_unknown_labels_but_no_new_tags_from_a_dictionary(two_words):
    model = tagger.train(tagger.read_corpus(two_words, label="all"))
    more = [[("Cats", "NOUN"), ("purr", None)]]
    assert tagger.train(more, init=model).tag_text("Dogs bark")[0].tokens[0].lemma == "dog"
    with pytest.raises(tagger.TaggerError, match="no features or lemmas for the tags ADJ"):
        tagger.train(more, init=model, lexicon={"big": "ADJ"})


def test_columns_that_joining_loses_are_named(two_words):
    with pytest.warns(tagger.TaggerWarning, match="left out xpos, lemma"):
        tagger.read_corpus(two_words, label="upos,xpos,lemma") + [[("Go", "VERB")]]  # noqa: RUF005
