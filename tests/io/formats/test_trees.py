import pytest

from tagger import TaggerError

LEAVES = [[("Ada", "NNP"), ("left", "VBD")], [("-LRB-", "-LRB-"), (r"1\/2", "CD")]]


@pytest.mark.parametrize(
    "layout",
    [
        "( {} )\n\n( {} )\n",
        "({})\n({})",
        "(ROOT {}) (ROOT {})",
        "*x* a notice (old) *x*\n\n(\n{}\r\n)\r\n{}\r\n",
    ],
)
def test_leaves_come_in_order_without_empty_elements(read, layout):
    first = "(S\n  (NP-SBJ (NNP Ada) )\n  (VP (VBD\n left) (NP (-NONE- *T*-1))))"
    assert read(layout.format(first, r"(X (-LRB- -LRB-)(CD 1\/2))")) == LEAVES


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ("(S (NN cat)\n(S (NN dog))", "lacks a closing bracket"),
        ("(S (NN cat)))", "closing bracket too many"),
        ("(S (NP the cat) (VBD sat))", "'the' in this tree has no tag"),
        ("(S " * 1001 + "(NN cat)" + ")" * 1001, "deeper than the limit"),
    ],
    ids=range(4),
)
def test_a_faulty_tree_is_refused_with_its_line(read, tree, message):
    with pytest.raises(TaggerError, match=f"line 2: .*{message}"):
        read(f"(S (NN fine))\n{tree}\n")
