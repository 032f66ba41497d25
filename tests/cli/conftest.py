import contextlib
import re

import pytest
from click.testing import CliRunner

import tagger
from tagger.cli import main

ROWS = [
    "Ann/NNP/B-PER Lee/NNP/I-PER likes/VBZ/O Oslo/NNP/B-LOC ././O",
    "She/PRP/O does/VBZ/O n't/RB/O like/VB/O rain/NN/O ././O",
]
TEXT = "Ann Lee likes Oslo. She doesn’t\nlike rain.\n"


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """A folder with the models pos, ner, svm, and chunk, which needs a feature column."""
    folder = tmp_path_factory.mktemp("models")
    rows = [[tuple(token.split("/")) for token in row.split()] for row in ROWS] * 20
    pos = [[(word, label) for word, label, _ in row] for row in rows]
    tagger.train(pos).save(folder / "pos")
    tagger.train(pos, kind="svm").save(folder / "svm")
    tagger.train([[(word, label) for word, _, label in row] for row in rows]).save(folder / "ner")
    tagger.train(rows).save(folder / "chunk")
    return folder


@pytest.fixture(scope="session")
def run(folder):
    def invoke(options, text=TEXT, *paths, status=0):
        arguments = [*options.split(), *map(str, paths)]
        with contextlib.chdir(folder):
            result = CliRunner().invoke(main, ["tag", *arguments], input=text)
        assert not isinstance(result.exception, Exception), result.exc_info
        assert status in (None, result.exit_code), result.output
        return re.sub("Compiling.*\n", "", result.output)

    return invoke
