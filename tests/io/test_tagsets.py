import pytest

from tagger import TaggerError, TaggerWarning


@pytest.fixture
def tables(nltk_folder):
    folder = nltk_folder / "taggers/universal_tagset"
    folder.mkdir(parents=True)
    (folder / "en-ptb.map").write_text("DT\tDET\nNN\tNOUN\nTO\tPRT\n")
    (folder / "en-brown.map").write_text("AT\tDET\nNN\tNOUN\nNN-TL\tNOUN\n")
    (folder / "de-tiger.map").write_text("NN\tX\n")


def test_the_table_that_fits_is_used_whatever_the_case(read, tables):
    expected = [[("A", "DET"), ("cat", "NOUN")]]
    for text in ("A/DT cat/NN", "A/at cat/nn-tl", "A/DET cat/NOUN"):
        assert read(text, tagset="universal") == expected
    assert read("cat/NN", tagset="universal") == [[("cat", "NOUN")]]


def test_tags_without_a_mapping_are_reported(read, tables):
    with pytest.warns(TaggerWarning, match=r"became X: ODD \(1\)"):
        assert read("cat/NN " * 20 + "eh/ODD", tagset="universal")[0][-1] == ("eh", "X")


def test_a_tag_set_without_a_table_is_refused(read, tables):
    with pytest.raises(TaggerError, match=r"no table.*B-PER"):
        read("Ada/B-PER left/O", tagset="universal")


def test_missing_tables_give_the_command_that_fetches_them(read, nltk_folder):
    with pytest.raises(TaggerError, match="tagger corpora fetch universal_tagset"):
        read("cat/NN", tagset="universal")
