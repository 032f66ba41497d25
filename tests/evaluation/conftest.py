import pytest

import tagger


@pytest.fixture(scope="session")
def sample():
    return tagger.read_corpus("sample")


@pytest.fixture(scope="session")
def tagged():
    """Makes sentences of distinct words from strings of labels."""

    def make(*sentences):
        return [
            [(f"w{s}.{i}", label) for i, label in enumerate(labels.split())]
            for s, labels in enumerate(sentences)
        ]

    return make


@pytest.fixture(scope="session")
def entities():
    """Sentences in IOB2 whose spans any kind can learn; two people touch in each."""
    people, places = ["Ana", "Bo", "Cy", "Di"], ["Peru", "Oslo", "Rome"]
    return [
        [
            ("ask", "O"),
            (person, "B-PER"),
            ("Lee", "I-PER"),
            ("Kim", "B-PER"),
            ("in", "O"),
            (place, "B-LOC"),
        ]
        for person in people
        for place in places
    ] * 5
