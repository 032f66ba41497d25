"""Viterbi's table and the local probabilities, against enumeration and counts by hand."""

import math
import re
from collections import Counter
from html.parser import HTMLParser
from itertools import pairwise, product

import pytest
from click.testing import CliRunner

import tagger
from tagger.cli import main
from tagger.kinds import KINDS

LINES = [
    "the/D dog/N runs/V",
    "the/D runs/N end/V",
    "dog/V the/D dog/N",
    "a/D dog/N runs/V the/D end/N",
    "runs/N end/V",
]
CORPUS = [[tuple(token.split("/")) for token in line.split()] for line in LINES]
WORDS, TAGS = ["the", "runs", "dog", "end"], "DNV"


def check_against(table, log_p, order):
    """`log_p(path)` is the log-score of any beginning of a path."""
    for i, tag in product(range(len(table.words)), TAGS):
        paths = [(*start, tag) for start in product(TAGS, repeat=i)]
        best = max(map(log_p, paths))
        assert table.scores[i][tag] == pytest.approx(best, abs=1e-4)
        step = table.step(i, tag)
        if best == -math.inf:
            assert step is table.back[i][tag] is None
            continue
        winners = [("<s>", "<s>", *path) for path in paths if log_p(path) > best - 1e-4]
        assert (table.back[i][tag] or "<s>") in [path[-2] for path in winners]
        assert step.previous in [path[-1 - order : -1] for path in winners]
    for i, step in enumerate(table.path):
        assert step.score == pytest.approx(log_p(table.best[: i + 1]), abs=1e-4)


@pytest.mark.parametrize(("kind", "order"), [("window", 0), ("memm", 1), ("memm", 2)])
def test_a_local_model_s_table_is_that_of_enumeration(kind, order):
    model = tagger.train(CORPUS, kind, order=order, keep_copies=True)

    def log_p(path):
        padded = [None, None, *path]
        histories = [
            tuple(padded[i : i + 2]) if order == 2 else padded[i + 1] for i in range(9)[: len(path)]
        ]
        return sum(math.log(model.local(WORDS, i, x)[path[i]]) for i, x in enumerate(histories))

    # The local probabilities are first held to those of whole paths, which other tests enumerate.
    for tags, expected in model.nbest(WORDS, 81):
        assert log_p(tags) == pytest.approx(expected, abs=1e-3)
    table = model.trellis(WORDS)
    check_against(table, log_p, order)
    for step, before in zip(table.path[1:], table.path, strict=False):
        score, z, p = step.factors.values()
        assert (
            p
            == pytest.approx(math.exp(score) / z)
            == pytest.approx(math.exp(step.score - before.score))
        )


@pytest.mark.parametrize("order", [1, 2])
def test_the_textbook_s_hmm_is_what_counting_gives(order):
    model = tagger.train(CORPUS, "hmm", order=order, smoothing=False)
    emitted = Counter(token for sentence in CORPUS for token in sentence)
    tags = Counter(tag for _, tag in emitted.elements())
    padded = [("<s>",) * order + tuple(tag for _, tag in x) + ("end",) for x in CORPUS]
    grams = Counter(x[i : i + order + 1] for x in padded for i in range(len(x) - order))
    histories = Counter(gram[:-1] for gram in grams.elements())

    def follows(path):
        gram = (("<s>",) * order + tuple(path))[-order - 1 :]
        return grams[gram] / max(histories[gram[:-1]], 1)

    words = ["the", "runs", "runs", "the", "end"]

    def log_p(path):
        p = math.prod(
            follows(path[: i + 1]) * emitted[words[i], tag] / tags[tag]
            for i, tag in enumerate(path)
        )
        return math.log(p) if p else -math.inf

    table = model.trellis(words)
    check_against(table, log_p, order)
    assert table.best == list("DNVDN")
    assert table.ending == pytest.approx(follows([*table.best, "end"]))
    assert list(table.path[1].factors.values()) == pytest.approx([follows("DN"), 2 / 6])
    assert all(log_p(path) > -math.inf for path, _ in model.nbest(words, 100))


@pytest.mark.parametrize(
    ("words", "message"),
    [("the cat", "never saw 'cat'"), ("the the dog", "word 2, 'the'"), ("the", "end")],
)
def test_an_impossible_sentence_is_an_error(words, message):
    model, words = tagger.train(CORPUS, "hmm", order=1, smoothing=False), words.split()
    calls = [model.tag, model.marginals, model.trellis, lambda x: model.nbest(x, 2)]
    for call in *calls, lambda x: model.tag_sents([["dog", "runs"], x]):
        with pytest.raises(tagger.TaggerError, match=f"impossible.*{message}"):
            call(words)


def test_an_impossible_tagging_is_no_rival():
    model = tagger.train(CORPUS, "hmm", order=1, smoothing=False)
    assert model.explain(["the", "dog"], 1).rival is None


def test_inspect_shows_an_hmm_s_probabilities(tmp_path):
    tagger.train(CORPUS, "hmm", order=1, smoothing=False).save(tmp_path / "hmm")
    output = CliRunner().invoke(main, ["inspect", str(tmp_path / "hmm")]).output
    rows = [line.split() for line in output.split("Transitions")[1].splitlines() if line[:1] == " "]
    shown = {(x, y): float(p) for y, *row in rows for x, p in zip(row[::2], row[1::2], strict=True)}
    tags = [["<s>", *(tag for _, tag in sentence), "</s>"] for sentence in CORPUS]
    counts = Counter((q, previous) for own in tags for previous, q in pairwise(own))
    counts.update(token for sentence in CORPUS for token in sentence)
    totals = Counter(tag for own in tags for tag in own)
    assert shown == pytest.approx({x: n / totals[x[1]] for x, n in counts.items()}, abs=1e-4)


@pytest.mark.parametrize("spans", [False, True])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("lda", "least-squares")])
def test_every_kind_shows_the_path_that_it_tags(trained, kind, spans):
    model, words = trained(kind, spans), ["Ann", "Lee", "flew", "to", "Zorbia", "."]
    table = model.trellis(words)
    assert table.best == [tag for _, tag in model.tag(words)]
    assert str(table).count("[") == len(words) + 1  # The key has brackets too.
    assert spans or all(math.isfinite(x) for row in table.scores for x in row.values())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda train: train("hmm").local(["a"], 0, None), "not normalised"),
        (lambda train: train("memm").local(["a", "b"], 1, "nope"), "no tag"),
        (lambda train: train("memm", order=2).local(["a", "b"], 1, "DT"), "pair"),
        (lambda train: train("memm").local(["a"], 1, None), "no position"),
        (lambda train: train("memm").trellis([]), "1 to 1,000 words, not 0"),
        (lambda train: train("memm").trellis(["a"] * 5_000), "not 5,000"),
    ],
)
def test_bad_arguments(trained, call, message):
    with pytest.raises(tagger.TaggerError, match=message):
        call(trained)


def test_two_models_side_by_side_and_as_a_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, tag in ("one", "<b>"), ("two", "Y"):
        tagger.train([[("a", "X"), ("<", tag)]]).save(name)
    command = ["trellis", "a < \x1b", "-m", "one", "-m", "two", "--html", "page.html"]
    output = CliRunner().invoke(main, command, env={"COLUMNS": "160"}).output
    assert re.search(r"one: MaxEnt.*│ +two: MaxEnt", output)
    assert re.search(r"They part at +one +two\n< +<b> +Y\n", output)
    assert "\x1b" not in output
    parser, elements, page = HTMLParser(), Counter(), (tmp_path / "page.html").read_text("utf-8")
    parser.handle_starttag = lambda name, _: elements.update([name])
    parser.feed(page)
    assert (elements["svg"], elements["b"], elements["script"]) == (2, 0, 0)
    assert "http" not in page


def test_inspect_shows_a_second_order_hmm_s_histories(tmp_path):
    tagger.train(CORPUS, "hmm", smoothing=False).save(tmp_path / "hmm")
    output = CliRunner().invoke(main, ["inspect", str(tmp_path / "hmm")]).output
    assert re.search(r"\n  D N +V 0.6  </s> 0.4\n", output)


def test_continued_training_stays_unsmoothed_and_copies_count():
    long = [[(f"w{i}", "N"), *CORPUS[3], *CORPUS[0]] for i in range(30)]
    model = tagger.train(long + long[:10], "hmm", order=1, smoothing=False)
    model = tagger.train(CORPUS[4:], init=model)
    first = model.trellis(["w0", "runs"]).path[0]
    assert list(first.factors.values()) == pytest.approx([1, 2 / (40 * 4 + 1)], rel=1e-4)


@pytest.mark.parametrize("classes", ["VN", "VND"])
def test_maxent_from_given_weights(classes):
    weights = {"V": {"after_to": 0.8, "word:race": 0.1}, "N": {"word:race": 0.8}, "D": {}}
    model = tagger.MaxEnt.from_weights({x: weights[x] for x in classes}, bias={"N": -1.3})
    scores = {"V": math.exp(0.9), "N": math.exp(-0.5), "D": 1}
    (found,) = model.predict_proba([{"after_to": True, "word": "race", "other": 1}])
    z = sum(scores[x] for x in classes)
    assert dict(zip(model.classes_, found, strict=True)) == pytest.approx(
        {x: scores[x] / z for x in classes}
    )
    with pytest.raises(tagger.TaggerError, match="two classes"):
        tagger.MaxEnt.from_weights({"V": 1.0, "N": 2.0})


def test_an_unknown_word_s_factors_are_probabilities(trained):
    for step in trained("hmm").trellis(["Zorbia", "glimmered", "1,234.5"]).path:
        assert all(0 < p < 1 for p in step.factors.values())
