import tagger
from tagger.evaluation.disagreements import disagreements


def among(gold, *outputs, limit=10):
    return disagreements([tagger.evaluate(output, gold).prediction for output in outputs], limit)


def test_only_places_where_the_taggers_differ_are_shown(tagged):
    gold = tagged("DT NN", "DT JJ NN VB")
    (shown,), count = among(gold, tagged("DT VB", "DT JJ UH VB"), tagged("DT VB", "DT JJ SYM VB"))
    assert (count, shown.sentence, shown.after) == (1, 2, "w1.3")
    assert shown.places == [("w1.0 w1.1", "w1.2", "NN", ["UH", "SYM"], [False, False])]


def test_a_place_holds_whole_spans(tagged):
    gold = tagged("O B-PER I-PER B-LOC")
    (shown,), _ = among(gold, gold, tagged("B-PER I-PER O B-LOC"), tagged("O O O B-LOC"))
    (place,) = shown.places
    assert (place.text, place.gold) == ("w0.0 w0.1 w0.2", "PER [w0.1 w0.2]")
    assert place.answers == ["PER [w0.1 w0.2]", "PER [w0.0 w0.1]", "(none)"]
    assert place.right == [True, False, False]


def test_one_tagger_is_set_against_the_gold_and_the_output_is_bounded(tagged):
    gold, found = tagged(*["NN " * 5000] * 9), tagged(*["NN VB " * 2500] * 9)
    shown, count = among(gold, found, limit=3)
    assert (count, [item.sentence for item in shown]) == (9, [1, 5, 9])
    assert len(str(shown)) < 5000
