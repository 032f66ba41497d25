"""Templates, plain functions, feature columns and gazetteers, each as the only clue to a tag."""

import pickle
import random

import pytest

import tagger
from tagger import TaggerError, features

ONE = [[("a", "X")]]


def labelled(label, words, sentences=150, seed=0):
    choose = random.Random(seed)
    texts = [choose.choices(words, k=6) for _ in range(sentences)]
    return [[(word, str(label(text, i))) for i, word in enumerate(text)] for text in texts]


def palindrome(words, i):
    return {"palindrome": words[i] == words[i][::-1]}


@pytest.mark.parametrize("offset", [-3, -2, -1, 1, 2, 3])
def test_the_window_reaches_as_far_as_it_is_told(offset):
    def neighbour(words, i):
        return words[i + offset] if 0 <= i + offset < len(words) else "edge"

    train, test = labelled(neighbour, "xyz"), labelled(neighbour, "xyz", seed=1)
    assert tagger.train(train, "window", window=abs(offset)).accuracy(test) > 0.99
    assert tagger.train(train, "window", window=abs(offset) - 1).accuracy(test) < 0.7


@pytest.mark.parametrize(
    ("extractor", "known", "unknown"),
    [
        (features.affixes(0, 2), ["baked", "asked", "badly", "aptly"], ["zoomed", "wryly"]),
        (features.affixes(2, 0), ["undo", "untie", "redo", "retie"], ["unzip", "rezip"]),
        (features.shape(), ["Ab-1", "Cde-23", "ab", "cd"], ["Éé-456", "猫"]),
        (features.word_form(), ["cat", "dog", "ran", "sat"], ["CAT", "Sat"]),
    ],
)
def test_an_extractor_carries_over_to_new_words(extractor, known, unknown):
    sentences = [[pair] for pair in zip(known, "XXYY", strict=True)] * 5
    model = tagger.train(sentences, "window", extractors=[extractor])
    assert [tag for _, tag in model.tag(unknown)] == ["X", "Y"]


@pytest.mark.parametrize("kind", ["memm", "crf"])
def test_the_previous_tag_joined_with_the_word_learns_parity(kind):
    def parity(words, i):
        return words[: i + 1].count("flip") % 2

    train, test = labelled(parity, ["flip", "keep"]), labelled(parity, ["flip", "keep"], seed=1)
    apart = [features.word_form(), features.previous_tag()]
    joined = [*apart, features.previous_tag_and_word()]
    assert tagger.train(train, kind, extractors=joined, dropout=0).accuracy(test) == 1
    assert tagger.train(train, kind, extractors=apart).accuracy(test) < 0.8


def test_a_plain_function_is_used_and_asked_for_on_load(tmp_path):
    sentences = labelled(lambda words, i: words[i] == words[i][::-1], ["anna", "otto", "bo", "cy"])
    model = tagger.train(sentences, extractors=[features.shape(), palindrome])
    expected = [("level", "True"), ("lever", "False")]
    assert model.tag(["level", "lever"]) == expected
    assert model.explain(["level"], 0)[0][0] == "palindrome:palindrome"
    assert pickle.loads(pickle.dumps(model)).tag(["level", "lever"]) == expected

    model.save(tmp_path / "m.tagger")
    with pytest.raises(TaggerError, match=r"extractors=\[palindrome\]"):
        tagger.load(tmp_path / "m.tagger")
    again = tagger.load(tmp_path / "m.tagger", extractors=[palindrome])
    assert again.tag(["level", "lever"]) == expected


@pytest.mark.parametrize("kind", ["memm", "crf", "lda"])
def test_a_function_may_give_large_numbers(kind):
    def year(words, i):
        return int(words[i])

    years = list(map(str, range(1950, 2050)))
    train, test = (labelled(lambda w, i: w[i] < "2000", years[n::2]) for n in (0, 1))
    model = tagger.train(train, kind, extractors=[year])
    assert model.accuracy(test) > 0.9
    if kind != "lda":
        assert tagger.train(train[:3], init=model).accuracy(test) > 0.9


@pytest.mark.parametrize(
    ("extractors", "message"),
    [
        ("word[0]", "must be a list"),
        (["word"], "not a template"),
        (["colour[0]"], "unknown attribute"),
        (["word[11]"], "limit"),
        (["column1[0]"], "0 feature columns"),
        ([features.shape], r"write shape\(\)"),
        ([lambda words, i: object()], "a feature must be"),
        ([lambda words, i: float("nan")], "must be a number"),
    ],
)
def test_bad_extractors(extractors, message):
    with pytest.raises(TaggerError, match=message):
        tagger.train(ONE, extractors=extractors)


def test_columns_are_features_and_are_asked_for():
    choose = random.Random(0)
    clues = [choose.choices("pq", k=5) for _ in range(50)]
    model = tagger.train([[("w", clue, clue.upper()) for clue in s] for s in clues], "crf")
    assert model.tag([("new", "q"), ["w", "p"]]) == [("new", "q", "Q"), ("w", "p", "P")]
    for call in (lambda: model.tag(["w"]), lambda: model.accuracy([[("w", "P")]])):
        with pytest.raises(TaggerError, match="needs 1 feature column"):
            call()


def test_a_gazetteer_finds_unseen_names_and_travels_in_the_model(tmp_path):
    names = [f"{a}{b}" for a in "bcdfghjklm" for b in ("ax", "ix", "ox", "ux")]
    random.Random(0).shuffle(names)
    towns, others = names[:20], names[20:]
    path = tmp_path / "towns.txt"
    path.write_text("\ufeff" + "".join(f"{n.title()}  Falls\r\n\r\n" for n in towns), "utf-8")
    sentences = [[("see", "O"), (n, "B-LOC"), ("falls", "I-LOC")] for n in towns]
    sentences += [[("see", "O"), (n, "O"), ("falls", "O")] for n in others]
    random.Random(0).shuffle(sentences)
    tagger.train(sentences[5:-5], "crf", gazetteers={"town": path}).save(tmp_path / "m.tagger")
    path.unlink()
    assert tagger.load(tmp_path / "m.tagger").accuracy(sentences[:5] + sentences[-5:]) == 1


@pytest.mark.parametrize(
    ("gazetteers", "message"),
    [
        (["Oslo"], "must be a dict"),
        ({"a": []}, "empty"),
        ({"a": [1]}, "string"),
        ({"a": "no.txt"}, "no.txt"),
    ],
)
def test_bad_gazetteers(gazetteers, message):
    with pytest.raises(TaggerError, match=message):
        tagger.train(ONE, gazetteers=gazetteers)
