"""Packing sentences into a corpus."""

from tagger import Corpus


def test_a_generator_may_reuse_its_tokens():
    def sentences():
        token = ["", ""]
        for token[:] in ("a", "X"), ("b", "Y"):
            yield [token]

    assert Corpus.of(sentences()) == [[("a", "X")], [("b", "Y")]]
