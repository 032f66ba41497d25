"""The losses against finite differences, enumeration and the textbook."""

import dataclasses
import itertools

import numpy as np
import pytest
from scipy.special import logsumexp

from tagger import Corpus, Tagger
from tagger.features import previous_tag_and_word, word_form
from tagger.features.featurizer import Featurizer
from tagger.features.templates import DENSE
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.kinds import KINDS
from tagger.models.decoder import Decoder
from tagger.models.model import Model
from tagger.training.fit import Task
from tagger.training.learner import Learner
from tagger.training.losses import Objective
from tagger.training.settings import settings_for
from tagger.training.targets import Targets
from tagger.training.templates import new_featurizer
from tagger.training.training_set import TrainingSet

WORDS = ["a b a c", "b b", "c", "a c b a"]
PLAIN = ["X Y Z X", "Y X", "Z", "Z Z Y Y"]
SPANS = ["B-X I-X I-X O", "B-X B-X", "O", "O B-X I-X B-X"]
PLAIN_IN_PART = ["X ? X|Z X", "? ?", "Y|Z", "Z Z ? Y"]
SPANS_IN_PART = ["B-X ? I-X O", "B-X ?", "O", "O|B-X ? I-X B-X"]
WIDTH = 16


def length(words, i):
    return {"length": len(words) / 3, "position": i - 0.5}


class WithDenseFeatures(Featurizer):
    dense_size = 3

    def dense_features(self, observations, bounds):
        waves = np.sin([[ord(word[0]) * d for d in (1, 2, 3)] for word in observations])
        return (64 * waves).astype(np.int8)


def vars_of(instance):
    return {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance)}


def tags_of(text):
    return [None if tag == "?" else set(tag.split("|")) for tag in text.split()]


class Problem:
    """A tiny corpus, and random weights for every kind of feature, in dense and sparse rows."""

    def __init__(self, kind, order, labels=PLAIN, extractors=None):
        pairs = zip(WORDS, labels, strict=True)
        corpus = Corpus.of(list(zip(w.split(), tags_of(t), strict=True)) for w, t in pairs)
        self.kind = KINDS[kind]
        dense = [] if extractors else [DENSE]
        extractors = extractors or [
            *(word_form(), "lower[-1]", "lower[0] lower[1]", previous_tag_and_word(), length)
        ]
        settings = settings_for(self.kind, {"order": order})
        plain = new_featurizer(self.kind, settings, corpus, extractors)
        featurizer = WithDenseFeatures(**vars_of(plain) | {"texts": plain.texts + dense})
        self.design = TrainingSet.of(
            Task(self.kind, settings, featurizer, corpus, Targets.of(corpus))
        )
        self.tagset, self.gold = (
            self.design.tagset,
            np.split(self.design.targets.gold, corpus.bounds[1:-1]),
        )

        random, rows = np.random.default_rng(0), len(self.design.featurizer.keys)
        matrix = random.normal(0, 0.5, (rows, len(self.tagset)))
        matrix *= (random.random(matrix.shape) < 0.8) & (np.arange(rows) > 0)[:, None]
        self.entries = CooMatrix.of(matrix)
        self.weights = HybridMatrix.lay_out(self.entries, np.arange(rows) % 2 == 1, WIDTH)
        self.learner = Learner(self.design, self.weights, self.kind.local)
        bias = int(self.design.featurizer.rows("bias"))
        self.entries = self.design.standardizer.for_raw_values(self.entries, bias)

    def loss(self, objective=Objective(), sentences=slice(None)):  # noqa: B008
        chosen = self.learner.sentences[sentences].copy()
        loss, self.gradient = self.learner.loss_and_gradient(chosen, objective)
        return loss

    def path_scores(self, sentence):
        """Every path's score, summed in plain numpy from what the tagging side computes."""
        model = Model(self.kind, self.tagset, self.design.featurizer, self.entries)
        words, tags, transitions = WORDS[sentence].split(), len(self.tagset), model.transitions
        lattice = Decoder(model).lattice(words, np.array([0, len(words)]))
        scores = {}
        for path in itertools.product(range(tags), repeat=len(words)):
            score, before, last = 0.0, tags, tags
            for t, tag in enumerate(path):
                pair = transitions.pair[before % len(transitions.pair), last]
                rows = np.array(
                    [
                        transitions.previous[last],
                        pair,
                        transitions.joined[lattice.context[t], last],
                    ]
                )
                step = (lattice.emission[t] + transitions.weights.take(rows, WIDTH).sum(axis=0))[
                    :tags
                ]
                score += step[tag] - (logsumexp(step) if self.kind.local else 0)
                score += 0 if self.tagset.legal[last, tag] else -np.inf
                before, last = last, tag
            scores[path] = score if self.tagset.may_end[last] else -np.inf
        return scores


CHAINS = [("window", 0), ("memm", 1), ("memm", 2), ("crf", 1), ("crf", 2)]


@pytest.mark.parametrize("objective", [Objective(), Objective(margin=2.0, dropout=0.3)])
@pytest.mark.parametrize("labels", [PLAIN, SPANS, PLAIN_IN_PART, SPANS_IN_PART])
@pytest.mark.parametrize(("kind", "order"), CHAINS)
def test_gradients_equal_finite_differences(kind, order, labels, objective):
    problem, step = Problem(kind, order, labels), 0.02
    problem.loss(objective)
    gradient, value = problem.gradient, problem.weights.value
    differences = np.zeros(len(value))
    for place, weight in enumerate(value.tolist()):
        for sign in (1, -1):
            value[place] = weight + sign * step
            differences[place] += sign * problem.loss(objective) / (2 * step)
        value[place] = weight
    assert np.abs(gradient).max() > 0.5
    np.testing.assert_allclose(gradient, differences, atol=3e-3)


@pytest.mark.parametrize("order", [1, 2])
def test_a_memm_s_paths_sum_to_one_and_its_loss_is_minus_the_true_path_s_score(order):
    problem = Problem("memm", order)
    model = Model(problem.kind, problem.tagset, problem.design.featurizer, problem.entries)
    decoder = Decoder(model)
    for sentence, gold in enumerate(problem.gold):
        scores, words = problem.path_scores(sentence), WORDS[sentence].split()
        assert problem.loss(sentences=[sentence]) == pytest.approx(-scores[tuple(gold)], abs=1e-4)
        # The decoder divides by the lattice's partition, so these agree only if that is 1.
        found = decoder.nbest(decoder.lattice(words, np.array([0, len(words)])), len(scores))
        assert {tuple(path): log_p for path, log_p in found} == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize("labels", [PLAIN, SPANS])
@pytest.mark.parametrize("order", [1, 2])
def test_global_losses_equal_enumeration(order, labels):
    problem = Problem("crf", order, labels)
    for sentence, gold in enumerate(problem.gold):
        scores = problem.path_scores(sentence)
        gains = np.array(list(scores.values())) - scores[tuple(gold)]
        mistakes = (np.array(list(scores)) != gold).sum(axis=1)
        for hinge, total in ((False, logsumexp), (True, np.max)):
            problem.learner = Learner(problem.design, problem.weights, local=False, hinge=hinge)
            for cost in (0.0, 2.0):
                loss = problem.loss(Objective(cost), [sentence])
                assert loss == pytest.approx(total(gains + cost * mistakes), abs=1e-4)


@pytest.mark.parametrize("labels", [PLAIN_IN_PART, SPANS_IN_PART])
@pytest.mark.parametrize(("kind", "order"), CHAINS)
def test_uncertain_labels_sum_over_the_paths_that_have_those_labels(kind, order, labels):
    problem = Problem(kind, order, labels)
    for sentence, text in enumerate(labels):
        scores = problem.path_scores(sentence)
        fitting = [
            score
            for path, score in scores.items()
            if all(
                given is None or problem.tagset.tags[tag].label in given
                for tag, given in zip(path, tags_of(text), strict=True)
            )
        ]
        log_z = 0 if problem.kind.local else logsumexp(list(scores.values()))
        expected = log_z - logsumexp(fitting)
        assert problem.loss(sentences=[sentence]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("labels", [PLAIN, SPANS])
def test_candidates_keep_the_paths_of_the_true_tags_and_the_best_emissions(labels):
    problem = Problem("crf", 1, labels)
    decoder = Decoder(
        Model(problem.kind, problem.tagset, problem.design.featurizer, problem.entries)
    )
    for sentence, gold in enumerate(problem.gold):
        scores, words = problem.path_scores(sentence), WORDS[sentence].split()
        best = decoder.lattice(words, np.array([0, len(words)])).emission.argmax(axis=1)
        kept = [score for path, score in scores.items() if ((path == best) | (path == gold)).all()]
        loss = problem.loss(Objective(candidates=1), [sentence])
        assert loss == pytest.approx(logsumexp(kept) - scores[tuple(gold)], abs=1e-4)


@pytest.mark.parametrize("hinge", [False, True])
@pytest.mark.parametrize("order", [1, 2])
def test_no_beam_leaves_the_true_path_ahead_of_all_that_it_found(order, hinge):
    """Here a narrow beam drops the true path, which only the last word shows to be the best."""
    problem = Problem("crf", order, extractors=[word_form()])
    featurizer, (x, y, z) = problem.design.featurizer, map(problem.tagset.labels.index, "XYZ")
    matrix = np.zeros((len(featurizer.keys), 3))
    matrix[featurizer.rows("tag[-1]", 0), z] = 5  # The true path of sentence 1 is Y X.
    matrix[featurizer.rows("tag[-1]", y + 1), x] = 20
    weights = HybridMatrix.lay_out(CooMatrix.of(matrix), np.arange(len(matrix)) > 0, WIDTH)
    problem.learner = Learner(problem.design, weights, local=False, hinge=hinge)
    assert problem.loss(Objective(beam=1.0), [1]) == pytest.approx(0, abs=1e-4)
    assert np.abs(problem.gradient).max() < 1e-4


def test_the_textbook_s_verb_and_noun():
    weights = {"VB": (0.2, 0.8, 4, 0.01, 0.1, 0.5), "NN": (0.8, 0.07, -0.2, 0.33, 6, -1.3)}
    values = {"VB": (0, 1, 0, 1, 1, 0), "NN": (1, 0, 0, 0, 0, 1)}

    def textbook(words, i):
        return {f"{tag}{n}": value for tag in values for n, value in enumerate(values[tag])}

    problem = Problem("window", 0, ["VB NN VB NN", "NN VB", "VB", "NN NN NN NN"], [textbook])
    featurizer, matrix = (
        problem.design.featurizer,
        np.zeros((len(problem.design.featurizer.keys), 2)),
    )
    for column, tag in enumerate(problem.tagset.labels):
        matrix[
            featurizer.custom_features(
                [], None, [[f"textbook:{tag}{n}" for n in range(6)]]
            ).feature,
            column,
        ] = weights[tag]
    matrix[0] = 0  # Row 0 stands for the features that were always 0.
    model = Tagger(Model(problem.kind, problem.tagset, featurizer, CooMatrix.of(matrix)))
    assert model.marginals(["race"])[0] == pytest.approx({"VB": 0.80, "NN": 0.20}, abs=0.005)
