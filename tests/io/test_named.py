import shutil

import nltk.data
import pytest

from tagger import TaggerError, TaggerWarning, read_corpus
from tagger.io.named import has_standard_split

FILES = {
    "treebank/combined/wsj_0159.mrg": "( (S (NN early) (-NONE- *)) )",
    "treebank/combined/wsj_0160.mrg": "( (S (NN late)) )",
    "treebank/raw/wsj_0159": "early",
    "brown/ca01": "".join(f"\t{n}/cd ./.\n\n" for n in range(1, 22)),
    "brown/cats.txt": "ca01 news",
    "masc_tagged/written/a.txt": "Ada_NNP B. _NN left_VBD",
    "conll2000/train.txt": "Ada NNP B-NP\n",
    "conll2000/test.txt": "left VBD B-VP\n",
    **{f"conll2002/ned.{part}": f"{part} N O\n" for part in ("train", "testa", "testb")},
}


@pytest.fixture(params=["folders", "zips"])
def data(request, nltk_folder):
    corpora = nltk_folder / "corpora"
    for name, text in FILES.items():
        (corpora / name).parent.mkdir(parents=True, exist_ok=True)
        (corpora / name).write_text(text)
    for folder in list(corpora.iterdir()) if request.param == "zips" else []:
        shutil.make_archive(folder, "zip", corpora, folder.name)
        shutil.rmtree(folder)
    return nltk_folder


def first_words(*args, **options):
    return [sentence[0][0] for sentence in read_corpus(*args, **options)]


def test_standard_splits(data):
    assert first_words("treebank") == ["early", "late"]
    assert first_words("treebank:train", split="test") == ["early"]
    assert first_words("treebank", split="test") == ["late"]
    assert first_words("conll2002-nl") == ["train", "testa", "testb"]
    assert first_words("conll2002-nl:dev") == first_words("conll2002-nl:testa") == ["testa"]
    assert first_words("conll2002-nl:test") == first_words("conll2002-nl:testb") == ["testb"]


def test_without_a_standard_split_every_tenth_sentence_is_for_testing(data):
    assert first_words("brown:test") == ["10", "20"]
    assert first_words("brown:train") == [str(n) for n in range(1, 22) if n % 10]
    assert len(read_corpus("brown")) == 21


def test_only_conll2000_brings_a_feature_column(data):
    assert read_corpus("conll2000:train") == [[("Ada", "NNP", "B-NP")]]
    assert read_corpus("conll2000:train", feature_columns="none") == [[("Ada", "B-NP")]]
    assert read_corpus("conll2000:train", label="pos") == [[("Ada", "NNP")]]
    assert read_corpus("conll2002-nl:train") == [[("train", "O")]]


def test_masc_skips_its_untagged_tokens_with_one_warning(data):
    with pytest.warns(TaggerWarning, match="no tag: 1 .*no word: 1") as caught:
        assert read_corpus("masc") == [[("Ada", "NNP"), ("left", "VBD")]]
    assert len(caught) == 1


def test_data_is_found_on_nltks_own_path(data, monkeypatch):
    monkeypatch.delenv("NLTK_DATA")
    monkeypatch.setattr(nltk.data, "path", [str(data)])
    assert first_words("treebank:test") == ["late"]


def test_a_missing_corpus_gives_the_command_that_fetches_it(nltk_folder):
    with pytest.raises(TaggerError, match=r"tagger corpora fetch brown$"):
        read_corpus("brown:test")


def test_a_damaged_archive_is_named(nltk_folder):
    (nltk_folder / "corpora").mkdir()
    (nltk_folder / "corpora/brown.zip").write_text("half a download")
    with pytest.raises(TaggerError, match=r"brown\.zip"):
        read_corpus("brown")


def test_an_unknown_split_lists_the_known_ones():
    with pytest.raises(TaggerError, match="treebank:train, treebank:test"):
        read_corpus("treebank:dev")


def test_the_sample_needs_no_download(nltk_folder):
    whole, train, test = (read_corpus(f"sample{split}") for split in ("", ":train", ":test"))
    assert len(train) + len(test) == len(whole) > 300
    assert test[0] == whole[9]
    assert test.name == "sample:test"


def test_a_file_comes_before_a_corpus_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "treebank").write_text("mine/PRP\n")
    assert first_words("treebank") == ["mine"]
    assert not has_standard_split("treebank")


def test_which_names_have_a_standard_split():
    names = ["treebank", "conll2000", "treebank:train", "brown", "sample", "file.conllu"]
    assert [name for name in names if has_standard_split(name)] == names[:2]
