"""Pruning and the cache of word types change no answer."""

import numpy as np
import pytest

import tagger
from tagger.core.arrays import bounds_of
from tagger.inference.trellis import Workspace
from tagger.inference.viterbi import viterbi
from tagger.models.decoder import Decoder


def words_of(corpus):
    return [[word for word, _ in sentence] for sentence in corpus]


@pytest.mark.parametrize("spans", [False, True])
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("kind", ["hmm", "memm", "crf"])
def test_pruning_changes_no_tag(trained, sample, entities, kind, order, spans):
    model = trained(kind, spans, order=order).model
    text, decoder = sample[300:] + entities[300:], Decoder(model)
    lattice = decoder.lattice(text.observations(), text.bounds)
    unpruned = np.empty(text.token_count, np.int32)
    Workspace(model.transitions).run(
        viterbi, len(text), model.transitions, model.pruning, lattice, 1e6, unpruned
    )
    np.testing.assert_array_equal(decoder.best_path(lattice), unpruned)


def test_more_words_than_the_cache_holds(trained, sample):
    model, text = trained("memm"), words_of(sample[300:])
    expected = model.tag_sents(text)
    flood = [[f"w{n}x{m}" for m in range(100)] for n in range(800)]
    assert model.tag_sents([*text, *flood, *text])[-len(text) :] == expected
    one_sentence = [word for sentence in flood for word in sentence]
    assert len(model.tag(one_sentence)) == len(one_sentence)
    assert model.tag_sents(text) == expected


def test_a_refused_word_leaves_the_cache_sound(trained, sample):
    model, words = trained("memm"), ["Quite", "novel", "zorbs", "glimmered"]
    with pytest.raises(tagger.TaggerError):
        model.tag([*words, None])
    assert model.marginals(words) == tagger.Tagger(model.model).marginals(words)


def test_scores_do_not_depend_on_what_shares_the_batch(trained, sample):
    """Sentences, some of them empty, fall across the stretches that are scored together."""
    model, text = trained("memm").model, words_of(sample[300:])
    text = [[], *text[:9], [], [], [word for words in text[:30] for word in words], *text[9:], []]
    together = Decoder(model).lattice(
        [word for words in text for word in words], bounds_of(map(len, text))
    )
    alone = Decoder(model)
    each = [alone.lattice(words, np.array([0, len(words)])).emission for words in text]
    np.testing.assert_array_equal(together.emission, np.concatenate(each))


def test_straight_quotes_are_directed_after_the_cache_starts_again():
    said = [("``", "open"), ("Go", "word"), ("''", "close"), ("on", "word")]
    model, words = tagger.train([said] * 20), ['"', "Go", '"', "on"]
    for flood in [], [[f"w{n}x{m}" for m in range(100)] for n in range(800)]:
        tagged = model.tag_sents([*flood, words])[-1]
        assert tagged == list(zip(words, ["open", "word", "close", "word"], strict=True))
    decoder, bounds = Decoder(model.model), np.array([0, 4])
    straight, directed = (decoder.lattice(w, bounds) for w in (words, words_of([said])[0]))
    np.testing.assert_array_equal(straight.emission, directed.emission)
