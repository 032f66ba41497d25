import random
import re
from itertools import islice

import pytest

import tagger
from tagger.core.arrays import split


def treebank(tmp_path, sentences, gap=" "):
    """Each sentence is marked: `|` parts tokens that touch, `_` is a space in a word, `au=à+le`."""
    lines = []
    for marked in sentences:
        tokens = [token.split("=") for token in re.split("[ |]", marked)]
        text = re.sub(r"=[^ |]*|\|", "", marked).replace("_", " ")
        lines.append(f"# text = {text}")
        number = 1
        for form, *expansion in tokens:
            words = expansion[0].split("+") if expansion else [form.replace("_", " ")]
            misc = "SpaceAfter=No" if not gap else "_"
            if expansion:
                lines.append(f"{number}-{number + len(words) - 1}\t{form}" + "\t_" * 8)
            for word in words:
                tag = "NOUN" if word.isalpha() else "PUNCT"
                lines.append(f"{number}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t{misc}")
                number += 1
        lines.append("")
    path = tmp_path / "treebank.conllu"
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return tagger.read_corpus(path)


def divided(model, text):
    batch = model.segmenter.segment([text])
    return ["|".join(words) for words in split(batch.words(), batch.bounds)]


def sample(words, count, separator, end):
    chance = random.Random(0)
    return [
        separator.join(chance.choices(words, k=chance.randint(3, 7))) + end for _ in range(count)
    ]


HAN = ["我们", "喜欢", "音乐", "和", "图书馆", "在", "学生", "看", "电影"]


def test_a_script_without_spaces(tmp_path):
    model = tagger.train(treebank(tmp_path, sample(HAN, 80, "|", "|。"), gap=""))
    text = "学生在图书馆看电影。我们喜欢https://example.org/a和音乐😀。"
    assert divided(model, text) == [
        "学生|在|图书馆|看|电影|。",
        "我们|喜欢|https://example.org/a|和|音乐|😀|。",
    ]


def test_words_alone_teach_a_script_without_spaces():
    model = tagger.train([[(word, "X") for word in x.split("|")] for x in sample(HAN, 80, "|", "")])
    assert divided(model, "学生在图书馆看电影") == ["学生|在|图书馆|看|电影"]


def test_spaces_that_end_sentences(tmp_path):
    sentences = sample(["แมว", "กิน", "ปลา", "บ้าน", "ใหญ่", "มาก"], 120, "|", "|ครับ")
    model = tagger.train(treebank(tmp_path, sentences))
    assert divided(model, "แมวกินปลาครับ บ้านใหญ่มากครับ") == ["แมว|กิน|ปลา|ครับ", "บ้าน|ใหญ่|มาก|ครับ"]


def test_words_that_hold_spaces(tmp_path):
    words = ["học_sinh", "đi", "thư_viện", "và", "đọc", "sách", "âm_nhạc"]
    model = tagger.train(treebank(tmp_path, sample(words, 80, " ", "|.")))
    assert divided(model, "học sinh đi thư\nviện.") == ["học sinh|đi|thư\nviện|."]


def test_multiword_tokens_share_their_offsets_and_survive_saving(tmp_path):
    sentences = ["Il va au=à+le port|.", "Il a des amis|.", "Le prix des=de+les livres monte|."]
    sentences += ["Elle a des idées|.", "Le nom des=de+les rues change|."]
    tagger.train(treebank(tmp_path, sentences)).save(tmp_path / "model")
    model = tagger.load(tmp_path / "model")
    assert divided(model, "Il a des livres. Le prix des rues monte.") == [
        "Il|a|des|livres|.",
        "Le|prix|de|les|rues|monte|.",
    ]
    tokens = model.tag_text("Au port")[0].tokens
    assert [(x.text, x.start, x.end) for x in tokens] == [("À", 0, 2), ("le", 0, 2), ("port", 3, 7)]


def test_a_productive_pattern_divides_unseen_tokens(tmp_path):
    nouns = ["كتاب", "بيت", "قلم", "باب", "شمس", "قمر", "بحر", "جبل", "نهر", "علم"]
    words = [*nouns, *(f"و{noun}=و+{noun}" for noun in nouns[1:]), "ورد", "وقت"]
    model = tagger.train(treebank(tmp_path, sample(words, 80, " ", "|.")))
    assert divided(model, "ورد وكتاب.") == ["ورد|و|كتاب|."]


def test_clitics_that_the_rules_find_keep_their_own_offsets(tmp_path):
    sentences = ["We don't=do+n't go|.", "It isn't=is+n't here|.", "They're=They+'re up|."]
    model = tagger.train(treebank(tmp_path, [*sentences, "Go thatway=that+way now|."]))
    text = "We don't go thatway"
    tokens = model.tag_text(text)[0].tokens
    assert [text[x.start : x.end] for x in tokens] == ["We", "do", "n't", "go", "that", "way"]


def test_a_corpus_may_overrule_the_rules_of_edited_text(tmp_path):
    sentences = sample(["Sol! Mar", "luz", "rio", "pan"], 150, " ", "|.")
    model = tagger.train(treebank(tmp_path, [f"La {x}".replace("!", "|!") for x in sentences]))
    assert divided(model, "La luz Sol! Mar pan. La rio.") == ["La|luz|Sol|!|Mar|pan|.", "La|rio|."]


def test_part_of_a_corpus_learns_nothing_from_the_rest_of_the_text(tmp_path):
    corpus = treebank(tmp_path, [f"Word {i} is here|." for i in range(20)])
    segmentation = tagger.train(corpus[::2]).pipeline.segmentation
    assert (segmentation.sentences, segmentation.tokens, segmentation.multiwords) == (None,) * 3


def test_going_on_from_a_model_keeps_its_segmenter(tmp_path):
    old = tagger.train(treebank(tmp_path, ["Il va au=à+le port|."]))
    model = tagger.train([[("Il", "NOUN"), (".", "PUNCT")]], init=old)
    assert divided(model, "au port") == ["à|le|port"]


@pytest.mark.parametrize(
    ("before", "after"), [("", "mg"), ("", "mcg"), ("#A", ""), ("SKU_", ""), ("x", "y")]
)
def test_the_edges_of_spans_are_token_boundaries(before, after):
    def record(number):
        start = len(f"Take {before}")
        text = f"Take {before}{number}{after} now. It is the 2nd time."
        return {"text": text, "label": [[start, start + len(str(number)), "AMOUNT"]]}

    model = tagger.train(list(map(record, range(10, 400, 15))))
    first, second = model.tag_text(record(777)["text"])
    assert [entity.text for entity in first.entities] == ["777"]
    assert "2nd" in [token.text for token in second.tokens]


def test_a_corpus_whose_paragraphs_are_never_divided(tmp_path):
    sentences = sample(["بيت|.", "كتاب", "قلم", "باب"], 80, " ", "|.")
    treebank(tmp_path, sentences)
    path = tmp_path / "treebank.conllu"
    path.write_text(path.read_text("utf-8").replace("# text", "# newpar\n# text"), "utf-8")
    assert divided(tagger.train(tagger.read_corpus(path)), "قلم بيت. باب.") == ["قلم|بيت|.|باب|."]


def test_a_corpus_that_shows_nothing_new_keeps_the_bundled_sentence_model(tmp_path):
    corpus = treebank(tmp_path, [f"The word {i} is here|." for i in range(200)])
    assert tagger.train(corpus).pipeline.segmentation.sentences is None


def test_the_script_of_a_new_word_decides_its_tag():
    kana = {"NOUN": "カキクケコサシス", "VERB": "かきくけこさしす"}
    chance = random.Random(0)
    tags = [chance.choices(list(kana), k=4) for _ in range(60)]
    model = tagger.train(
        [[("".join(chance.choices(kana[x], k=2)), x) for x in own] for own in tags]
    )
    assert [tag for _, tag in model.tag(["なに", "ナニ", "ヌネ", "ぬね"])] == [
        "VERB",
        "NOUN",
        "NOUN",
        "VERB",
    ]


def test_a_model_that_often_errs_is_better_than_finding_no_ends(tmp_path):
    """Nothing shows which of the spaces after 和 end a sentence, and over half of them do not."""
    chance = random.Random(0)
    clauses = iter(sample(["我们", "音乐", "学生"], 900, "|", "|和"))
    sentences = [" ".join(islice(clauses, chance.randint(1, 4))) for _ in range(300)]
    corpus = treebank(tmp_path, sentences)
    assert len(divided(tagger.train(corpus), corpus.text.string)) > 100


def test_the_last_two_letters_of_a_new_word_may_end_its_sentence(tmp_path):
    chance = random.Random(0)

    def sentence():
        endings = [*chance.choices(["보다", "마다"], k=chance.randint(1, 5)), "니다"]
        return " ".join("".join(chance.choices("가나라바사아자차", k=4)) + x for x in endings)

    model = tagger.train(treebank(tmp_path, [sentence() for _ in range(300)]))
    new = [sentence() for _ in range(20)]
    assert [found.text for found in model.tag_text(" ".join(new))] == new


@pytest.mark.parametrize(
    "sentences",
    [
        ['"我们喜欢音乐。"', "学生看电影。"],
        ["学生看电影。", '"我们喜欢音乐。"', '"学生看。"'],
        ['"学生看电影。', '我们喜欢音乐。"', "学生看。"],
    ],
)
def test_a_straight_quote_after_a_wide_stop_stays_with_its_quotation(tmp_path, sentences):
    model = tagger.train(treebank(tmp_path, sample(HAN, 200, "|", "|。"), gap=""))
    assert [found.text for found in model.tag_text("".join(sentences))] == sentences
