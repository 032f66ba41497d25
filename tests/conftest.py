import functools
import os
from pathlib import Path

import pytest
from hypothesis import settings

import tagger

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora beside the checkout, with NLTK_DATA pointing into it."""
    if not (SHARED / "nltk_data").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the corpora in ../shared")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NLTK_DATA", str(SHARED / "nltk_data"))
        yield SHARED


@pytest.fixture
def read(tmp_path):
    """Save a text, read it as a corpus, and give its sentences."""

    def save_and_read(content, name="corpus", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(tagger.read_corpus(path, **options))

    return save_and_read


@pytest.fixture
def nltk_folder(tmp_path, monkeypatch):
    """An empty folder that is the only place where NLTK's data is sought or put."""
    folder = tmp_path / "nltk_data"
    folder.mkdir()
    monkeypatch.setattr("nltk.data.path", [str(folder)])
    monkeypatch.setenv("NLTK_DATA", str(folder))
    return folder


@pytest.fixture(scope="session")
def sample():
    return tagger.read_corpus("sample")


@pytest.fixture(scope="session")
def entities():
    return tagger.read_corpus(Path(__file__).parents[1] / "corpora" / "sample-entities.tsv")


@pytest.fixture(scope="session")
def trained(sample, entities):
    """A model of the first 300 sentences of a sample corpus, trained once for each setting."""

    @functools.cache
    def train(kind="memm", spans=False, **settings):
        return tagger.train((entities if spans else sample)[:300], kind, **settings)

    return train
