import pytest

from tagger import TaggerError

SENTENCES = [
    [("Add", "VB"), ("1/2", "CD"), ("a_b", "NN"), ("/", "SYM")],
    [("Stir", "vb-hl"), (r"1\/4", "CD")],
]


@pytest.mark.parametrize("separator", "/_|")
@pytest.mark.parametrize(
    ("space", "end"), [(" ", "\n"), ("  ", " \r\n\r\n\t"), ("\t", "\n"), ("\n", "\n\n")]
)
def test_a_token_splits_at_its_last_separator(read, separator, space, end):
    text = end.join(space.join(map(separator.join, sentence)) for sentence in SENTENCES)
    assert read(text) == SENTENCES


def test_only_spaces_and_tabs_part_tokens(read):
    assert read("10\u00a0km/NN a\u2028b/X\n") == [[("10\u00a0km", "NN"), ("a\u2028b", "X")]]


def test_brackets_and_hashes_are_words_and_comments_are_not(read):
    text = "# tagged on Monday\n(/( a/DT )/)\n#/# [/( 5/CD ]/)\n"
    assert read(text) == [
        [("(", "("), ("a", "DT"), (")", ")")],
        [("#", "#"), ("[", "("), ("5", "CD"), ("]", ")")],
    ]


def test_penn_pos_files(read):
    text = """
======================================

[ Ada/NNP ]
gave/VBD
[ him/PRP ]

[ a/DT pen/NN ]
./.

''/''

[ He/PRP ]
smiled/VBD
======================================
Good/JJ ./.
"""
    assert [" ".join(word for word, _ in sentence) for sentence in read(text)] == [
        "Ada gave him a pen . ''",
        "He smiled",
        "Good .",
    ]


def test_lines_of_one_token_are_sentences_unless_blank_lines_group_them(read):
    assert read("Hi/UH\nBye/UH\n") == [[("Hi", "UH")], [("Bye", "UH")]]
    assert read("=====/SYM\nBye/UH now/RB\n") == [
        [("=====", "SYM")],
        [("Bye", "UH"), ("now", "RB")],
    ]


def test_several_layers(read):
    text = "Ada|NNP|I-PER left|VBD|O\n"
    assert read(text) == [[("Ada", "I-PER"), ("left", "O")]]
    assert read(text, label=2) == [[("Ada", "NNP"), ("left", "VBD")]]
    assert read(text, feature_columns=2)[0][0] == ("Ada", "NNP", "I-PER")


@pytest.mark.parametrize("token", ["dog", "dog/"])
def test_a_token_without_a_tag_is_refused_with_its_line(read, token):
    with pytest.raises(TaggerError, match=f"line 2: '{token}' has no tag"):
        read(f"A/DT cat/NN\nA/DT {token} barks/VBZ\n")
