import pickle
import random
import re
from itertools import chain, pairwise

import numpy as np
import pytest

import tagger
from tagger import TaggerError
from tagger.core.arrays import bounds_of
from tagger.core.batch import Text
from tagger.core.tagset import respell
from tagger.features.phrases import PhraseMatcher
from tagger.io.word_lists import read_rules

RULES = [("DRUG", "Zolvex Plus"), ("SKU", re.compile(r"K\d+"))]
TEXT = "Marie Curie ordered Zolvex Plus and K204 in Paris."
WORDS = [*TEXT[:-1].split(), "."]
TAGS = ["B-PER", "I-PER", "O", "B-DRUG", "I-DRUG", "O", "B-SKU", "O", "B-LOC", "O"]
ENTITIES = [("Marie Curie", "PER"), ("Zolvex Plus", "DRUG"), ("K204", "SKU"), ("Paris", "LOC")]


@pytest.fixture(scope="module")
def ner():
    return tagger.load("en-ner")


@pytest.fixture(scope="module")
def pos():
    return tagger.load("en-pos")


def found(model, text):
    return [(x.text, x.label) for sentence in model.tag_text(text) for x in sentence.entities]


def test_rules_win_in_every_call_and_leave_the_rest_to_the_model(ner):
    model, pairs = ner.with_rules(RULES), list(zip(WORDS, TAGS, strict=True))
    assert found(model, TEXT) == ENTITIES != found(ner, TEXT)
    assert model.tag(WORDS) == model.tag(WORDS, greedy=True) == pairs
    assert model.tag_sents([[], WORDS, ["Hi"]], jobs=2) == [[], pairs, [("Hi", "O")]]
    assert model.tag([]) == model.tag_text("") == model.marginals([]) == []
    assert model.token_table([TEXT])["tag"] == TAGS
    table = model.entity_table(["Zolvex", "Plus", None, TEXT])
    assert table["label"][-4:] == [label for _, label in ENTITIES]
    assert table["label"].count("DRUG") == 1
    assert table["confidence"][-3:-1] == [1, 1]
    assert model.nbest(WORDS, 5)[0][0] == TAGS
    assert all(tags[3:5] == TAGS[3:5] for tags, _ in model.nbest(WORDS, 5))
    assert [max(row, key=row.get) for row in model.marginals(WORDS)] == TAGS
    assert model.marginals(WORDS)[3]["B-DRUG"] == 1
    assert [model.explain(WORDS, i).tag for i in range(len(WORDS))] == TAGS
    assert model.accuracy([pairs]) == tagger.evaluate(model, [pairs]).f1 == 1


def test_a_pin_wins_over_a_rule(ner):
    tags = [tag for _, tag in ner.with_rules(RULES).tag(WORDS, fixed={3: "B-ORG"})]
    assert (tags[3], tags[6]) == ("B-ORG", "B-SKU")
    assert "I-DRUG" not in tags


def test_a_model_of_plain_tags_keeps_them(pos):
    model = pos.with_rules(RULES)
    assert found(model, TEXT) == ENTITIES[1:3]
    assert model.tag(WORDS) == pos.tag(WORDS)
    assert model.tag_text(TEXT)[0].tokens == pos.tag_text(TEXT)[0].tokens
    assert model.entity_table(["", TEXT])["row"].tolist() == [1, 1]


def test_rules_travel_with_the_model_and_add_up(ner, tmp_path):
    model = ner.with_rules([("OLD", "K204"), RULES[0]]).with_rules(RULES[1:])
    model.save(tmp_path / "m.tagger")
    assert found(tagger.load(tmp_path / "m.tagger"), TEXT) == ENTITIES
    assert found(pickle.loads(pickle.dumps(model)), TEXT) == ENTITIES
    assert found(ner.with_rules([]), TEXT) == found(ner, TEXT)


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        (["US"], "Tell us about the US.", ["US"]),
        (["green tea"], "Green  Tea or green\ntea", ["Green  Tea", "green\ntea"]),
        (["therapist", "12", "a part"], "the rapist had 1 2 apart", []),
        (["Pop-Up", "5mg", "don't go"], "Pop-Up 5mg, don’t go", ["Pop-Up", "5mg", "don’t go"]),
        (["a b", "b c d", "d"], "a b c d", ["b c d"]),
        (["cat"], "cats scat", []),
        ([re.compile(r"K\d+")], "OK1 K2x K3", ["K3"]),
        ([re.compile(r"^K\d+$")], "see K3 now", ["K3"]),
        ([re.compile(r"\d+ (tab|tabs)")], "take 12 tabs", ["12 tabs"]),
        ([re.compile(r"\s*[A-Z]+-\d+\s*")], "see AB-12 now", ["AB-12"]),
        ([re.compile(r"(?<=no )\d+|x*")], "no 5 or 6", ["5"]),
        ([re.compile("k9", re.IGNORECASE)], "K9", ["K9"]),
    ],
)
def test_what_matches(pos, rules, text, expected):
    assert [x for x, _ in found(pos.with_rules(("X", rule) for rule in rules), text)] == expected


@pytest.mark.parametrize("letters", ["B-X I-X B-X", "B-X E-X S-X", "I-X I-X I-X", "X-B X-I X-B"])
def test_matches_are_spelled_in_the_models_scheme(letters):
    sentence = list(zip("ab,c", np.insert(letters.split(), 2, "O").tolist(), strict=True))
    model = tagger.train([sentence] * 5, "crf").with_rules([("X", "q"), ("Y", "r s t")])
    tagged = model.tag(list("cqqc,rst"))
    gold = [list(zip("cqqc,rst", [*["B-X"] * 4, "O", "B-Y", "I-Y", "I-Y"], strict=True))]
    assert [tagged] == respell(tagger.Corpus.of(gold), model.scheme)


def test_the_matcher_finds_what_trying_every_stretch_finds():
    choose = random.Random(0)
    phrases = list({"".join(choose.choices("ab", k=choose.randint(1, 5))) for _ in range(30)})
    sentences = [choose.choices(["a", "b", "ab", "a b", ""], k=n % 9) for n in range(100)]
    words, bounds = list(chain(*sentences)), bounds_of(map(len, sentences))
    expected = [
        (start, end, phrases.index(text))
        for first, after in pairwise(bounds)
        for start in range(first, after)
        for end in range(start + 1, after + 1)
        if all(words[start:end]) and (text := "".join(words[start:end]).replace(" ", "")) in phrases
    ]
    matches = PhraseMatcher(phrases, str, keeps_words_apart=False).find(words, bounds)
    assert list(zip(*matches, strict=True)) == expected


@pytest.mark.parametrize(
    "content",
    [
        "DRUG\tZolvex Plus\nSKU\t/K\\d+/",
        "\ufeff# mine\r\nDRUG\t Zolvex Plus \t\r\n\t\r\n#SKU\tParis\r\nSKU\t/k\\d+/i\r\n",
        'Our rules;\n\nLabel;Phrase\nDRUG;"Zolvex Plus"\nSKU;"/K\\d{1,3}/"\n',
    ],
)
def test_a_file_of_rules(ner, tmp_path, content):
    (tmp_path / "rules").write_bytes(content.encode())
    assert found(ner.with_rules(tmp_path / "rules"), TEXT) == ENTITIES


@pytest.mark.parametrize("line", ["SKU\t/K(/", "SKU\t/K\\d+", "SKU", "\tK", "A\tb\tc", "SKU K2"])
def test_a_faulty_line_is_named(ner, tmp_path, line):
    (tmp_path / "rules").write_text(f"DRUG\tZolvex\n\n{line}\nDRUG\tOther\n")
    with pytest.raises(TaggerError, match="rules, line 3: "):
        ner.with_rules(tmp_path / "rules")


@pytest.mark.parametrize("rules", [3, {"A": "b"}, ["ab"], [("A", "")], [("A", re.compile(b"x"))]])
def test_faulty_rules(ner, rules):
    with pytest.raises(TaggerError, match="expected"):
        ner.with_rules(rules)


def test_rules_read_tokens_as_they_were_typed(ner):
    rules = [("SONG", "Gonna Fly Now"), ("WORD", "cannot"), ("PART", "not")]
    (sentence,) = ner.with_rules(rules).tag_text("I cannot sing Gonna Fly Now.")
    assert [(x.text, x.label) for x in sentence.entities] == [
        ("cannot", "WORD"),
        ("Gonna Fly Now", "SONG"),
    ]
    words = ["Il", "va", "à", "le", "parc"]
    text = Text("Il va au parc", np.array([0, 3, 6, 6, 9]), np.array([2, 5, 8, 8, 13]))
    for rule, expected in [("au parc", [(2, 5)]), ("le parc", []), (re.compile("^au$"), [(2, 4)])]:
        found = read_rules([("X", rule)]).find(words, np.array([0, 5]), text)
        assert list(zip(found.start, found.end, strict=True)) == expected


def test_continued_training_keeps_the_rules(entities):
    model = tagger.train(entities[:50]).with_rules(RULES)
    assert tagger.train(entities[50:60], init=model).tag(WORDS)[3] == ("Zolvex", "B-DRUG")
