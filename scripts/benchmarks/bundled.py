"""The bundled models, beside NLTK's and spaCy's pretrained ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import tagger
from benchmarks.cases import Model
from benchmarks.datasets import (
    EWT_ENTITIES,
    EWT_UPOS,
    EWT_XPOS,
    WHOLE_TREEBANK,
    WNUT,
    Dataset,
    Sentences,
    score,
    unlabelled,
)
from benchmarks.measure import Bench, isolated
from benchmarks.names import NAMES, share_found
from benchmarks.systems import NLTK
from benchmarks.tables import lead, percent, row, table
from bundled.variants import capitals, headline, lower_case

GUM_XPOS = Dataset("GUM dev XPOS", "", "{data}/ud-english-gum/en_gum-open-dev.conllu", "xpos")
GUM_LEMMAS = replace(GUM_XPOS, name="GUM dev lemmas", label="lemma")
EWT_LEMMAS = replace(EWT_XPOS, name="EWT lemmas", label="lemma")
EWT_FEATURES = replace(EWT_XPOS, name="EWT features", label="feats")
EDITED_PROSE = Dataset(
    "edited prose", "", str(Path(__file__).parents[2] / "corpora" / "sample-entities.tsv")
)
SPACY_COLUMNS: dict[str, Callable[[Any], str]] = {
    "xpos": lambda token: token.tag_,
    "upos": lambda token: token.pos_,
    "feats": lambda token: str(token.morph) or "_",
    "lemma": lambda token: token.lemma_,
    "entities": lambda token: f"{token.ent_iob_}-{token.ent_type_}".rstrip("-"),
}
TREEBANK_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}


@isolated
def bundled(bench: Bench) -> None:
    """The bundled models beside spaCy and NLTK, from tokens and from raw text."""
    table(
        "Bundled models",
        "From gold tokens. Neither peer was trained on EWT or GUM, and both were trained on the "
        "Wall Street Journal, which the treebank samples and the bundled models never saw. "
        "For spaCy and `en-entities`, PERSON counts as PER, GPE and FAC as LOC, and entities lose "
        "a leading `the` and a final `'s`. Lemmas are compared with their letter case.",
        *("Model", "Test set", "Score", "spaCy `en_core_web_sm`", "Lead", "NLTK `pos_tag`"),
    )
    for name, dataset in [
        *(("en-pos", dataset) for dataset in (EWT_XPOS, GUM_XPOS, WHOLE_TREEBANK)),
        ("en-upos", EWT_UPOS),
        *(("en", dataset) for dataset in (EWT_UPOS, EWT_FEATURES, EWT_LEMMAS, GUM_LEMMAS)),
        ("en-ner", EWT_ENTITIES),
        ("en-entities", EWT_ENTITIES),
    ]:
        gold = dataset.read(bench, "test")
        nltk = percent(_nltk_score(gold)) if name == "en-pos" else ""
        column = dataset.label or ("xpos" if name == "en-pos" else "entities")
        row(f"`{name}`", dataset.name, *_beside_spacy(name, column, gold), nltk)

    table(
        "From raw text",
        "F1 on EWT test, as `tagger evaluate --raw` gives it.",
        *("Found", "`en-pos`", "spaCy", "Lead"),
    )
    treebank = tagger.read_corpus(EWT_XPOS.source(bench, "test"), label="xpos")
    systems = tagger.load("en-pos"), _divided_by_spacy(treebank.text.string, bench.new_path())
    results = [tagger.evaluate(system, treebank, raw=True) for system in systems]
    for name, field in {"Sentences": "sentence_f1", "Words": "word_f1", "Penn tags": "f1"}.items():
        ours, spacy = (getattr(result, field) for result in results)
        row(name, percent(ours), percent(spacy), lead(ours, spacy))


@isolated
def robustness(bench: Bench) -> None:
    """The bundled models on headlines, capitals, imperatives, lower case and people's names."""
    from bundled.entities import three_types  # At the top, it would add to every case's memory.

    table(
        "Other ways of writing",
        "Accuracy for `en-pos` and F1 for the others. The text is rewritten by rule and keeps its "
        "labels: a headline is a sentence in Title Case, without articles or a final period. "
        "Imperatives are the sentences of EWT test and GUM dev that begin with an imperative verb. "
        "Edited prose is `corpora/sample-entities.tsv`, which is model-labelled.",
        *("Model", "Text", "Written as", "Score", "spaCy `en_core_web_sm`", "Lead"),
    )
    styles = {"it is": list, "headlines": headline, "capitals": capitals, "lower case": lower_case}
    for name, column, dataset in [
        ("en-pos", "xpos", GUM_XPOS),
        ("en-ner", "entities", EDITED_PROSE),
        ("en-ner", "entities", EWT_ENTITIES),
        ("en-entities", "entities", EDITED_PROSE),
    ]:
        for style, rewrite in styles.items():
            gold = [other for s in dataset.read(bench, "test") if (other := rewrite(s))]
            row(f"`{name}`", dataset.name, style, *_beside_spacy(name, column, gold))
    row("`en-pos`", "imperatives", "it is", *_beside_spacy("en-pos", "xpos", _imperatives(bench)))
    chat = [lower_case(three_types(sentence)) for sentence in WNUT.read(bench, "test")]
    row("`en-ner`", "WNUT-17 (chat)", "lower case", *_beside_spacy("en-ner", "entities", chat))

    table(
        "People's names",
        "The share that is found whole and as a person, from raw text: 20 names of each group in "
        "each of 8 sentences. They are in `scripts/benchmarks/names.py`.",
        *("Names", "`en-ner`", "`en-entities`"),
    )
    models = tagger.load("en-ner"), tagger.load("en-entities")
    for group in NAMES:
        row(group, *(percent(share_found(model, group)) for model in models))


def _imperatives(bench: Bench) -> Sentences:
    return [
        sentence
        for tags in (EWT_XPOS, GUM_XPOS)
        for sentence, features in zip(
            tags.read(bench, "test"), replace(tags, label="feats").read(bench, "test"), strict=True
        )
        if "Mood=Imp" in features[0][1]
    ]


def _beside_spacy(name: str, column: str, gold: Sentences) -> tuple[str, str, str]:
    """Our score, spaCy's, and the lead."""
    words = unlabelled(gold)
    ours, spacy = (
        column_score(labels, column, gold)
        for labels in (our_labels(name, column, words), _spacy_labels(column, words))
    )
    return percent(ours), percent(spacy), lead(ours, spacy)


def our_labels(name: str, column: str, sentences: list[list[str]]) -> list[list[str]]:
    from tagger.core.arrays import split  # At the top, it would add to every case's memory.

    model = tagger.load(name)
    batch = model.annotate(tagger.Corpus.of([(word, "_") for word in words] for words in sentences))
    found = batch.columns[column if column in model.columns else model.columns[0]]
    return split(found.strings(), batch.bounds)


def column_score(labels: list[list[str]], column: str, gold: Sentences) -> float:
    pairs = zip(unlabelled(gold), labels, strict=True)
    tagged = [list(zip(*pair, strict=True)) for pair in pairs]
    if column == "entities":
        from bundled.entities import three_types

        return score(list(map(three_types, tagged)), gold)
    return fmean(found == true for found, true in zip(chain(*tagged), chain(*gold), strict=True))


def _spacy_labels(column: str, sentences: list[list[str]]) -> list[list[str]]:
    from spacy.tokens import Doc

    pipeline = _spacy()
    spelled = ([TREEBANK_ESCAPES.get(word, word) for word in words] for words in sentences)
    docs = pipeline.pipe(
        (Doc(pipeline.vocab, words) for words in spelled),
        disable=["parser", "ner"] if column == "xpos" else [] if column == "entities" else ["ner"],
    )
    return [list(map(SPACY_COLUMNS[column], doc)) for doc in docs]


@cache
def _spacy() -> Any:
    import spacy

    return spacy.load("en_core_web_sm")


def _nltk_score(gold: Sentences) -> float:
    return score(Model(NLTK).load().tag_sents(unlabelled(gold)), gold)


def _divided_by_spacy(text: str, path: Path) -> "tagger.Corpus":
    """spaCy's sentences, tokens and Penn tags, by way of a CoNLL-U file."""
    lines = []
    # A paragraph at a time, since spaCy does not take a blank line for the end of a sentence.
    for doc in _spacy().pipe(filter(None, text.split("\n")), disable=["ner", "lemmatizer"]):
        for sentence in doc.sents:
            tokens = enumerate((token for token in sentence if not token.is_space), 1)
            rows = [f"{i}\t{t.text}\t_\t_\t{t.tag_}\t_\t_\t_\t_\t_" for i, t in tokens]
            lines += [f"# text = {sentence.text.strip()}", *rows, ""] if rows else []
    path.write_text("\n".join(lines), encoding="utf-8")
    return tagger.read_corpus(path, format="conllu", label="xpos")
