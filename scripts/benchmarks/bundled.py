"""The bundled models, beside NLTK's and spaCy's pretrained ones."""

import re
from typing import Any

import tagger
from benchmarks.cases import Model
from benchmarks.datasets import (
    EWT_ENTITIES,
    EWT_UPOS,
    EWT_XPOS,
    WHOLE_TREEBANK,
    Dataset,
    score,
    unlabelled,
)
from benchmarks.measure import Bench, isolated
from benchmarks.systems import MEMM, NLTK
from benchmarks.tables import lead, percent, row, table

Span = tuple[int, int]
Analysis = tuple[list[Span], dict[Span, str]]
"""A text's sentences, and its tokens with their tags."""

SPACY_TYPES = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC"}
TREEBANK_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}


def bundled(bench: Bench) -> None:
    """`en-pos`, `en-upos` and `en-ner` beside spaCy and NLTK, from tokens and from raw text."""
    table(
        "Bundled models",
        "From gold tokens. Neither peer was trained on EWT, and both were trained on the Wall "
        "Street Journal, which the treebank samples and the bundled models never saw. "
        "spaCy's PERSON counts as PER, its GPE as LOC, and its entities lose a leading `the`.",
        *("Model", "Test set", "Score", "spaCy `en_core_web_sm`", "Lead", "NLTK `pos_tag`"),
    )
    for name, dataset in [
        ("en-pos", EWT_XPOS),
        ("en-pos", WHOLE_TREEBANK),
        ("en-upos", EWT_UPOS),
        ("en-ner", EWT_ENTITIES),
    ]:
        ours, spacy = _score(bench, Model(MEMM, name), dataset), _spacy_score(bench, name, dataset)
        nltk = percent(_score(bench, Model(NLTK), dataset)) if name == "en-pos" else ""
        row(f"`{name}`", dataset.name, percent(ours), percent(spacy), lead(ours, spacy), nltk)

    table(
        "From raw text",
        "F1 by character span on EWT test, with a blank line between paragraphs.",
        *("Found", "`en-pos`", "spaCy", "Lead"),
    )
    scores = (_raw_scores(bench, analyse) for analyse in (_our_analysis, _spacy_analysis))
    for name, ours, spacy in zip(("Sentences", "Tokens", "Penn tags"), *scores, strict=True):
        row(name, percent(ours), percent(spacy), lead(ours, spacy))


@isolated
def _score(bench: Bench, model: Model, dataset: Dataset) -> float:
    gold = dataset.read(bench, "test")
    return score(model.load().tag_sents(unlabelled(gold)), gold)


@isolated
def _spacy_score(bench: Bench, task: str, dataset: Dataset) -> float:
    import spacy

    def labels(doc: Any) -> list[str]:
        if task == "en-ner":
            return _entity_labels(doc)
        return [token.tag_ if task == "en-pos" else token.pos_ for token in doc]

    pipeline, gold = spacy.load("en_core_web_sm"), dataset.read(bench, "test")
    sentences = unlabelled(gold)
    spelled = ([TREEBANK_ESCAPES.get(word, word) for word in words] for words in sentences)
    docs = pipeline.pipe(
        (spacy.tokens.Doc(pipeline.vocab, words) for words in spelled),
        disable=["parser", "ner", "lemmatizer"] if task == "en-pos" else [],
    )
    pairs = zip(sentences, docs, strict=True)
    return score([list(zip(words, labels(doc), strict=True)) for words, doc in pairs], gold)


def _entity_labels(doc: Any) -> list[str]:
    labels = ["O"] * len(doc)
    for entity in doc.ents:
        if type_ := SPACY_TYPES.get(entity.label_):
            start = entity.start + (len(entity) > 1 and entity[0].lower_ == "the")
            labels[start : entity.end] = [f"B-{type_}"] + [f"I-{type_}"] * (entity.end - start - 1)
    return labels


@isolated
def _raw_scores(bench: Bench, analyse: Any) -> list[float]:
    from tagger.io.formats.conllu import COLUMNS
    from tagger.io.gold import read_gold_text

    gold = read_gold_text(EWT_XPOS.source(bench, "test"))
    true_tags = {span: cells[COLUMNS.index("xpos")] for span, cells in gold.words.items()}
    sentences, tags = analyse(gold.text)
    pairs = (sentences, gold.sentences), (tags, true_tags), (tags.items(), true_tags.items())
    return [2 * len(set(found) & set(true)) / (len(found) + len(true)) for found, true in pairs]


def _our_analysis(text: str) -> Analysis:
    sentences = tagger.load("en-pos").tag_text(text)
    tags = {(t.start, t.end): t.tag for sentence in sentences for t in sentence.tokens}
    return [(sentence.start, sentence.end) for sentence in sentences], tags


def _spacy_analysis(text: str) -> Analysis:
    import spacy

    pipeline, sentences, tags = spacy.load("en_core_web_sm"), [], {}
    # A paragraph at a time, since spaCy does not take a blank line for the end of a sentence.
    for paragraph in re.finditer(".+", text):
        at = paragraph.start()
        for sentence in pipeline(paragraph[0]).sents:
            tokens = {(at + t.idx, at + t.idx + len(t)): t.tag_ for t in sentence if not t.is_space}
            if tokens:
                sentences.append((min(tokens)[0], max(tokens)[1]))
                tags |= tokens
    return sentences, tags
