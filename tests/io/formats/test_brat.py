import pytest

import tagger
from tagger import TaggerError, TaggerWarning

TEXT = "Mia Roth left. She saw\nNew\nYork"
SPANS = "T1\tPerson 0 8\tMia Roth\nR1\tSaw Arg1:T1 Arg2:T2\nT2\tCity 23 26;27 31\tNew York\n"
SENTENCES = [
    [("Mia", "B-Person"), ("Roth", "I-Person"), ("left", "O"), (".", "O")],
    [("She", "O"), ("saw", "O")],
    [("New", "B-City"), ("York", "I-City")],
]


def save(folder, text=TEXT, spans=SPANS, name="a"):
    (folder / f"{name}.txt").write_bytes(text.encode())
    (folder / f"{name}.ann").write_bytes(spans.encode())


@pytest.mark.parametrize("names", [[""], ["a.ann"], ["a.txt"], ["a.ann", "a.txt"]])
def test_a_folder_or_either_file(tmp_path, names):
    save(tmp_path)
    (tmp_path / "annotation.conf").write_text("[entities]\nPerson\nCity\n")
    assert tagger.read_corpus([tmp_path / name for name in names]) == SENTENCES


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        (TEXT.replace("\n", "\r\n"), SPANS.replace("\n", "\r\n")),
        (TEXT.replace("\n", "\r\n"), SPANS.replace("23 26;27 31", "24 27;29 33")),
        ("\ufeff" + TEXT, SPANS.replace("0 8", "1 9").replace("23 26;27 31", "24 27;28 32")),
    ],
)
def test_files_from_windows(tmp_path, text, spans):
    save(tmp_path, text, spans)
    assert tagger.read_corpus(tmp_path) == SENTENCES


def test_what_is_left_out_or_changed_is_counted(tmp_path):
    save(tmp_path, "left and right arm", "T1\tPart 0 4;15 18\tleft arm")
    save(tmp_path, "Nobody", "", "b")
    (tmp_path / "c.txt").write_text("Not yet done.")
    with pytest.warns(TaggerWarning, match="no .ann file: 1.*several pieces.*: 1.*no spans.*: 1"):
        corpus = tagger.read_corpus(tmp_path)
    assert [[tag for _, tag in x] for x in corpus] == [["B-Part", "O", "O", "B-Part"], ["O"]]


def test_faults_are_named(tmp_path):
    save(tmp_path, "An edited text. " + TEXT)
    with pytest.raises(TaggerError, match=r"a\.ann.*not at its offsets"):
        tagger.read_corpus(tmp_path)
    save(tmp_path, spans=SPANS + "T3\tPerson 4\tRoth")
    with pytest.raises(TaggerError, match=r"a\.ann, line 4: expected a span"):
        tagger.read_corpus(tmp_path)
    (tmp_path / "a.txt").unlink()
    with pytest.raises(TaggerError, match=r"a\.txt, is missing"):
        tagger.read_corpus(tmp_path)
