import pytest

from tagger import TaggerError
from tagger.io.word_lists import read_dictionary, read_rules


@pytest.mark.parametrize(
    "text",
    [
        "can\tMD\ncan\tNN\nkelp\tNN\n",
        "can\tMD NN\r\n\r\nkelp\tNN\t\r\n",
        '"can"\t"MD"\n"can"\t"NN"\n"kelp"\t"NN"\n',
        "My words\nTag;Lemma;Word\nMD;can;can\nNN;can;can\nNN;kelp;kelp\n",
        "word,tag,remark\ncan,MD,checked\ncan,NN,\nkelp,NN,new\n",
    ],
)
def test_dictionaries_as_they_are_saved(tmp_path, text):
    (tmp_path / "words").write_bytes(text.encode("utf-8-sig"))
    assert read_dictionary(tmp_path / "words") == {"can": {"MD", "NN"}, "kelp": {"NN"}}


def test_rules_with_their_labels_last_need_a_header(tmp_path):
    (tmp_path / "rules").write_text("Nexium\tDRUG\nblue box\tPLACE\n")
    with pytest.raises(TaggerError, match=r"line 1: .*labels seem to come last"):
        read_rules(tmp_path / "rules")
    (tmp_path / "rules").write_text("Phrase\tLabel\nNexium\tDRUG\nblue box\tPLACE\n")
    rules = read_rules(tmp_path / "rules")
    assert (rules.labels, rules.texts) == (["DRUG", "PLACE"], ["Nexium", "blue box"])
