import logging

import pytest

from tagger import TaggerError, TaggerWarning
from tagger.io.formats.columns import untagged
from tagger.io.sources import open_lines

ENTITIES = [
    [("Ada", "B-PER"), ("left", "O"), ("Oslo", "B-LOC"), (".", "O")],
    [("She", "O"), ("waved", "O")],
]
TAGS = [
    [("Ada", "NNP"), ("left", "VBD"), ("Oslo", "NNP"), (".", ".")],
    [("She", "PRP"), ("waved", "VBD")],
]
CHUNKS = [["B-NP", "B-VP", "B-NP", "O"], ["B-NP", "B-VP"]]
LEMMAS = [["Ada", "leave", "Oslo", "."], ["she", "wave"]]


def table(row, before="", between="\n"):
    """The two sentences, with each token written by the template `row`."""
    return before + between.join(
        "".join(
            row.format(
                word=word,
                ner=ner,
                pos=TAGS[s][i][1],
                chunk=CHUNKS[s][i],
                lemma=LEMMAS[s][i],
                i=i + 1,
                s=s + 1,
                n=4 * s + i,
                first="" if i else f"Sentence: {s + 1}",
            )
            + "\n"
            for i, (word, ner) in enumerate(sentence)
        )
        for s, sentence in enumerate(ENTITIES)
    )


def words_of(sentences):
    return [words for words, _ in sentences]


CLEAN = table("{word}\t{ner}")
SAME_AS_CLEAN = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": table("{word},{ner}", "word,tag\n").replace("\n", "\r\r\n"),
    "joined files": table("{word},{ner}", "word,tag\n", "word,tag\n"),
    "joined files with marks": table("{word},{ner}", "\ufeffword,tag\n", '\ufeff"Word","TAG"\n'),
    "joined files with one sentence each": table("1,{word},{ner}", *["sent,word,tag\n"] * 2),
    "joined files, the first with no header": table("{word},{ner}", "", "word,tag\n"),
    "joined files with unfamiliar headers": table("{word};{ner}", *["Wort;Klasse\n"] * 2),
    "notes of several lines": table('{word},{ner},"so, yes\n\n# or\nno"', "word,tag,note\n"),
    "the same, with tabs": table('{word}\t{ner}\t"so\nno"', "word\ttag\tnote\n"),
    "a very long note": table("{word},{ner},", "word,tag,note\n").replace(
        "C,", "C," + "x" * 200_000
    ),
    "no final newline": CLEAN.rstrip(),
    "many blank lines": table("{word}\t{ner}", "\n\n", "\n\n\n") + "\n\n",
    "a tab as the break": table("{word}\t{ner}", between="\t\n"),
    "spaces as the break": table("{word} {ner}", between="   \n"),
    "a no-break space as the break": table("{word}\t{ner}", between="\u00a0\n"),
    "aligned by spaces": table("{word:10}{ner}"),
    "aligned by tabs": CLEAN.replace("Ada\t", "Ada\t\t").replace("She\t", "She\t\t\t"),
    "tabs and spaces mixed": CLEAN.replace("left\t", "left ").replace("Oslo\t", "Oslo   "),
    "padded": table("  {word} \t {ner}  "),
    "trailing tabs": table("{word}\t{ner}\t"),
    "one trailing tab": CLEAN.replace("B-LOC", "B-LOC\t"),
    "indented": table("\t{word}\t{ner}"),
    "comments": table("{word}\t{ner}", "# sent_id = 1\n# made today\n", "\n# sent_id = 2\n"),
    "a comment as wide as a row": table("{word} {pos} {chunk} {ner}", "# sent_id = 1\n"),
    "a comment without =": table("{word} _ _ {ner}", "# id 7f3a\tdomain=en\n"),
    "newdoc": table("{word} {ner}", "# newdoc\n"),
    "DOCSTART": table("{word} {pos} {chunk} {ner}", "-DOCSTART- -X- -X- O\n\n"),
    "DOCSTART as the break": table("{word}\t{ner}", "-DOCSTART-\n", "-DOCSTART- -X- O O\n"),
    "markup as the break": table("{word}\t{ner}", '<s id="1">\n', "</s>\n<s>\n"),
    "index first": table("{i}\t{word}\t{ner}\t-\tann", "# text = Ada left\n"),
    "index without breaks": table("{i}\t{word}\t{ner}", between=""),
    "nested entities last": table("{i}\t{word}\t{ner}\tO", "#\tsource\t[2020]\n"),
    "word segments before entities": table("{word} B {ner}").replace("left B", "left I"),
    "predictions last": table("{word} {ner} B-PER"),
    "label first": table("{ner}\t{word}"),
    "sentence numbers": table("{s}\t{word}\t{ner}", between=""),
    "document, sentence and token numbers": table("doc7 {s} {i} {word} {pos} {ner}"),
    "header": table("{word}\t{ner}", "Token\tLabel\n"),
    "header as a comment": table("{word}\t{ner}", "#word\ttag\n"),
    "header in spaces": table("{word} {ner}", "word tag\n"),
    "header again": table("{word},{ner}", "word,tag\n", "\nword,tag\n"),
    "unfamiliar header": table("{word};{ner}", "Wort;Klasse\n", ";\n"),
    "title": table("{word},{ner}", "Our entities, by hand\n\nword,tag\n", ",\n"),
    "title as wide as a row": table("{word},{ner}", "Entities,\nword,tag\n", ",\n"),
    "sep line": table("{word};{ner}", "sep=;\n"),
    "commas": table("{word},{ner}"),
    "comma and space": table("{word}, {ner}"),
    "bars": table("{word}|{ner}"),
    "all quoted": table('"{word}","{ner}"', '"word","tag"\n', '"",""\n'),
    "all quoted, with tabs": table('"{word}"\t"{ner}"'),
    "label before word": table("{ner},{word}", "tag,word\n"),
    "number on first rows": table("{first},{word},{pos},{ner}", "Sentence #,Word,POS,Tag\n", ""),
    "the same, no header": table("{first},{word},{pos},{ner}", between=""),
    "pandas": table("{n},{s},{word},{ner}", ",sentence_id,words,labels\n", ""),
    "sentence column last": table("{word},{ner},s{s}", "word,tag,sentence\n", ""),
    "spans under an unfamiliar name": table("{word},{pos},{ner}", "word,pos,mine\n"),
    "ten columns": table("{s}\t{word}\t{ner}" + "\t_" * 7, between=""),
    "a column of notes": table("{word},{ner},", "word,tag,note\n").replace("C,", "C,sure"),
    "a sentence to a row": "text,labels\nAda left Oslo .,B-PER O B-LOC O\nShe waved,O O\n",
    "printed lists": "id,tokens,ner_tags\n"
    "0,\"['Ada', 'left', 'Oslo', '.']\",\"['B-PER', 'O', 'B-LOC', 'O']\"\n"
    "1,['She' 'waved'],['O' 'O']\n",
}


@pytest.mark.parametrize("text", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_files_as_they_are_saved_read_as_the_clean_one(read, text):
    assert read(text) == ENTITIES


@pytest.mark.parametrize(
    "row",
    [
        "{word}\t{pos}",
        "{pos}\t{word}",
        "{word}\t{pos}\t{lemma}",
        "{word}\t{lemma}\t{pos}",
        "{i} {word} {lemma} {pos} _",
        "{word}\t{pos}\t0.98",
        "{word}\t{pos}\tann",
        "{word}\t{pos}\t0\troot",
    ],
)
def test_parts_of_speech_are_told_from_other_columns(read, row):
    assert read(table(row)) == TAGS


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize(
    "word",
    [
        *'#_",;|[({',
        "#topic",
        "NA",
        "null",
        "word",
        "1",
        "a\u2028b",
        "\u200b",
        "a\u00a0b",
        "\u00a0",
        "a\x85b",
        "<s>",
        '"a"',
        "3-4",
        "EOS",
    ],
)
def test_any_word_is_kept_as_written(read, word, separator):
    text = f"{word}\tO\nAda\tB-PER\n{word}\tO\n\n{word}\tB-PER\n".replace("\t", separator)
    assert read(text) == [[(word, "O"), ("Ada", "B-PER"), (word, "O")], [(word, "B-PER")]]


def test_with_tabs_a_word_may_hold_a_space(read):
    assert read("New York\tNNP\nsleeps\tVBZ\n") == [[("New York", "NNP"), ("sleeps", "VBZ")]]


def test_quotes_as_words_do_not_join_rows(read):
    assert read('"\t"\nHi\tUH\n"\t"\n') == [[('"', '"'), ("Hi", "UH"), ('"', '"')]]


@pytest.mark.parametrize("separator", ",;\t")
def test_quoted_cells(read, separator):
    text = 'word\ttag\n""""\tO\n","\tO\n"1;5"\tO\nNA\tB-ORG\n'.replace("\t", separator)
    assert read(text) == [[('"', "O"), (",", "O"), ("1;5", "O"), ("NA", "B-ORG")]]


@pytest.mark.parametrize(
    "sentence",
    [
        [("1", "CD"), ("2", "CD"), ("3", "CD")],
        [("the", "det"), ("cat", "noun"), ("sat", "verb")],
        [("THE", "at"), ("CAT", "nn")],
        [("cats", "N;PL"), ("sleep", "V;PRS")],
        [("12", "house"), ("Elm", "street"), ("Road", "street")],
        [("北", "B"), ("京", "E"), ("好", "S")],
        [("Ada", "PER"), ("left", "O"), ("Oslo", "LOC")],
        [("New", "B_LOC"), ("York", "I_LOC")],
        [("Hi", "UH")],
        [("to", "TO"), ("in", "IN")],
        [("THE", "dt"), ("cat", "NN"), ("saw", "VBD"), ("a", "DT")],
        [("Im", "APPR"), ("Text", "NE"), ("auf", "APPR")],
        [("#1=", "SYM"), ("is", "VBZ")],
    ],
)
@pytest.mark.parametrize("separator", "\t ")
def test_any_tag_set(read, sentence, separator):
    assert read("".join(f"{word}{separator}{tag}\n" for word, tag in sentence)) == [sentence]


@pytest.mark.parametrize("words", [["A4", "B52"] * 20, ["again"] * 40])
def test_words_that_look_like_ids(read, words):
    assert read("".join(f"{word} NN O\n" for word in words)) == [[(word, "O") for word in words]]


def test_underscores_in_most_cells_do_not_make_word_tag_pairs(read):
    text = "Hà_Nội\tNp\tB_NP\tB_LOC\nViệt_Nam\tNp\tB_NP\tB_LOC\n"
    assert read(text) == [[("Hà_Nội", "B_LOC"), ("Việt_Nam", "B_LOC")]]


def test_a_label_is_one_however_its_accent_is_encoded(read):
    sentences = read("e\u0301\tNome\u0301\né\tNomé\n")
    assert sentences == [[("e\u0301", "Nomé"), ("é", "Nomé")]]


def test_a_hash_is_no_comment_when_the_words_come_second(read):
    text = "Go\tgo\tVB\n#Ada\t#ada\tNN\n"
    assert read(text, word_column=2) == [[("go", "VB"), ("#ada", "NN")]]


def test_the_choice_is_reported(read, caplog):
    with caplog.at_level(logging.INFO, "tagger"):
        read(table("{i}\t{word}\t{ner}\t-\t-"))
    [message] = caplog.messages
    assert "tabs, words in column 2, labels in column 3; 2 sentences, 6 tokens" in message


def test_options_override_the_choice(read):
    text = table("{word} {pos} {chunk} {ner} {lemma}")
    assert read(text, label=2) == read(text, label="pos") == TAGS
    assert read(text, label="ner") == ENTITIES
    assert read(text, label="chunk", word_column=5)[1] == [("she", "B-NP"), ("wave", "B-VP")]
    assert read(text, feature_columns="2,3")[0][0] == ("Ada", "NNP", "B-NP", "B-PER")
    assert read(table("{word},{pos},{ner}", "Word,POS,Tag\n"), label="pos") == TAGS
    assert read(table("{word},{pos},{ner}", "Mot,Nature,Classe\n"), label="Nature") == TAGS


def test_a_column_that_is_not_there_lists_those_that_are(read):
    with pytest.raises(TaggerError, match=r"no column '7'; it has 1 \('Ada'\), 2 \('B-PER'\)"):
        read(CLEAN, label=7)


def test_the_label_cannot_be_a_feature(read):
    with pytest.raises(TaggerError, match="cannot also be"):
        read(table("{word} {pos} {ner}"), label=3, feature_columns=[3])


@pytest.mark.parametrize("separator", "\t ")
def test_a_blank_word_is_skipped_with_one_warning(read, separator):
    with pytest.warns(TaggerWarning, match="no word: 2") as caught:
        assert read(CLEAN.replace("left", "\tO\n \tO\nleft").replace("\t", separator)) == ENTITIES
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (CLEAN.replace("left\tO", "left"), 2),
        (CLEAN.replace("left\tO", "left\t"), 2),
        (CLEAN.replace("Ada\tB-PER", "Ada"), 1),
        (CLEAN.replace("left\tO", "New York"), 2),
        (CLEAN.replace("She\tO", "#topic"), 6),
        (CLEAN.replace("left\tO", "left\tVBD\tO"), 2),
        (table("{word} {pos} {ner}").replace("left VBD O", "left VBD"), 2),
        (table("{i}\t{word}\t{ner}\t-\t-").replace("left\tO", "left"), 2),
        (table("{word},{ner}", "word,tag\n").replace("left,O", "left,"), 3),
        (table("{word},{ner}").replace("left,O", ",,O"), 2),
        (table("{word},{ner}", "word,tag\n", "tag,word\n"), 6),
        (table("{word},{pos}").replace("left,VBD", ",,,"), 2),
        (table("{word},{ner}").replace("left", '"').replace("She", '"'), 2),
    ],
)
def test_a_faulty_row_is_refused_with_its_line(read, text, line):
    with pytest.raises(TaggerError, match=rf"mine\.txt, line {line}: "):
        read(text, "mine.txt")


@pytest.mark.parametrize(
    "text",
    [
        "Time flies like an arrow.\n",
        "The cat sat\nA dog ran\n",
        "I am here .\nYou are there .\n",
        "Well, it rains.\nIt does, and it pours.\nSo we stay in\n",
        "one\nword\nto\n\na\nline\n",
        "1\tone\n2\tword\n3\teach\n\n1\tand\n2\tnumbers\n",
        "text,label\nI liked this film,good\nIt was too long,bad\n",
        "word,tag\n",
        "sentence_id,tag\n1,DT\n1,NN\n1,VBZ\n2,DT\n",
        "sentence_id,word\n1,Ada\n1,left\n2,She\n",
    ],
)
def test_what_is_not_tagged_is_refused(read, text):
    with pytest.raises(TaggerError):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        table("{word}"),
        table("{word}", "# sent_id = 1\n-DOCSTART-\n"),
        table("{word}", "word\n"),
        table("{word}", "Token\r\r\n"),
        table("{i}\t{word}"),
        table("{word} {pos} {ner}"),
        table("{s},{word}", "sentence_id,word\n", ""),
        table("{s},{word}", "Sentence,Word\n", ""),
        table("{s},{word}", "", ""),
        table("{i},{word}", "id,token\n"),
        table("{i},{word}", ",word\n"),
        table("{i}.0,{word}", "id,token\n"),
    ],
)
def test_words_to_tag_need_no_labels(tmp_path, text):
    (tmp_path / "new").write_text(text)
    with open_lines(tmp_path / "new") as lines:
        assert words_of(untagged(lines)) == [["Ada", "left", "Oslo", "."], ["She", "waved"]]


def test_words_to_tag_bring_their_feature_columns(tmp_path):
    (tmp_path / "new").write_text(table("{word} {pos}"))
    with open_lines(tmp_path / "new") as lines:
        assert words_of(untagged(lines, [{"NNP"}])) == TAGS
    with open_lines(tmp_path / "new") as lines, pytest.raises(TaggerError, match="needs 2 more"):
        list(untagged(lines, [{"NNP"}, {"O"}]))


def test_feature_columns_are_found_by_their_values(tmp_path):
    (tmp_path / "new").write_text(table("{word} {ner} {pos}"))
    with open_lines(tmp_path / "new") as lines:
        assert words_of(untagged(lines, [{"NNP", "VBD"}])) == TAGS
    with open_lines(tmp_path / "new") as lines, pytest.warns(TaggerWarning, match="no column"):
        list(untagged(lines, [{"NOUN"}]))


def test_sentences_in_a_table_are_not_taken_for_words(tmp_path):
    (tmp_path / "new").write_text("id,text\n1,Ada left Oslo.\n2,She waved at us.\n")
    with open_lines(tmp_path / "new") as lines, pytest.raises(TaggerError, match="`text_column=`"):
        list(untagged(lines))


@pytest.mark.parametrize("number", ["{s}-{i}", "{s}.{i}", "{i}.0"])
def test_token_numbers_in_two_parts_are_not_multiword_ranges(read, number):
    assert read(table(number + "\t{word}\t{ner}")) == ENTITIES


def test_a_word_past_the_limit_is_refused_as_such(read):
    with pytest.raises(TaggerError, match=r"line 2: the word .* longer than the limit"):
        read("word,tag\n" + "x" * 200_000 + ",O\n")
