"""The model file: what it keeps, and every way in which one can be bad."""

import hashlib
import os
import pickle
import struct
import subprocess
import sys
import zlib

import pytest

import tagger
from tagger import TaggerError
from tagger.kinds import KINDS
from tagger.models import file

HEAD = struct.Struct("<8sIQ32s")


@pytest.fixture
def reopen(tmp_path):
    def save_and_load(data):
        (tmp_path / "m.tagger").write_bytes(data)
        return tagger.load(tmp_path / "m.tagger")

    return save_and_load


@pytest.fixture(scope="module")
def small(entities):
    return tagger.train(entities[:20], "crf", order=2, gazetteers={"city": ["Oslo"]})


def sealed(body, version=file.VERSION):
    return HEAD.pack(file.MAGIC, version, len(body), hashlib.sha256(body).digest()) + body


@pytest.mark.parametrize("spans", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_is_the_same_model(trained, sample, reopen, kind, spans):
    model = trained(kind, spans)
    again, text = reopen(model.to_bytes()), [[word for word, _ in s] for s in sample[300:]]
    assert again.tag_sents(text) == model.tag_sents(text)
    assert again.to_bytes() == model.to_bytes()
    assert (again.kind, again.scheme, again.settings) == (kind, model.scheme, model.settings)


def test_the_same_input_gives_the_same_bytes_in_any_process():
    program = """if True:
        import sys, tagger
        sample = tagger.read_corpus("sample")[:100]
        extractors = [tagger.features.default_extractors(), lambda words, i: set(words[i])]
        for model in (
            tagger.train(sample, extractors=extractors, gazetteers={"a": {"the", "a", "of"}}),
            tagger.train(sample, "hmm"),
        ):
            sys.stdout.buffer.write(model.to_bytes())
    """
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second and first.count(file.MAGIC) == 2


def test_non_ascii_tags_words_and_paths(tmp_path):
    sentence = [("猫", "名詞"), ("\udce9\0", "ñ"), ("走る", "動詞")]
    tagger.train([sentence] * 3).save(tmp_path / "модель é.tagger")
    assert tagger.load(tmp_path / "модель é.tagger").tag([word for word, _ in sentence]) == sentence


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data[:4], "truncated"),
        (lambda data: data[:30], "truncated"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: data + b"\n", "altered"),
        (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "altered"),
        (lambda data: b"word\tTAG\n", "not a tagger model"),
        (lambda data: sealed(data[HEAD.size :], file.VERSION + 1), "newer"),
        (lambda data: sealed(b"no zlib"), "altered"),
        (lambda data: sealed(zlib.compress(b"[]\n")), "altered"),
        (lambda data: sealed(zlib.compress(b"[" * 100_000 + b"\n")), "altered"),
        (lambda data: sealed(zlib.compress(zlib.decompress(data[HEAD.size :])[:-9])), "altered"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(small, reopen, spoil, message):
    with pytest.raises(TaggerError, match=rf"m\.tagger .*{message}"):
        reopen(spoil(small.to_bytes()))


def test_no_code_in_a_file_runs(reopen, tmp_path):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for data in (pickle.dumps(Marker()), sealed(zlib.compress(pickle.dumps(Marker()) + b"\n"))):
        with pytest.raises(TaggerError):
            reopen(data)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_whole(small, tmp_path, monkeypatch, failure):
    def fail(descriptor):
        raise failure

    (tmp_path / "m.tagger").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(TaggerError if isinstance(failure, OSError) else KeyboardInterrupt):
        small.save(tmp_path / "m.tagger")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_paths_that_hold_no_model(small, tmp_path):
    for path in (tmp_path, tmp_path / "absent", "en-poss", None):
        with pytest.raises(TaggerError, match="model"):
            tagger.load(path)
    with pytest.raises(TaggerError, match="does not exist"):
        small.save(tmp_path / "absent" / "m.tagger")
