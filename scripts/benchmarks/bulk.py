"""Many short texts, as the rows of a table."""

import csv
import json
from pathlib import Path

from benchmarks.cases import Model, tagging_cost
from benchmarks.measure import TAGGER, Bench, isolated, measure_command
from benchmarks.systems import FASTNLTK, MEMM, SPACY
from benchmarks.tables import speed_row, speed_table
from benchmarks.texts import Text, text_of

RECORDS, RECORD_TOKENS = 100_000, 10
SPACY_TOKENS = 20_000


def bulk(bench: Bench) -> None:
    """`token_table`, `tag_texts` and `entity_table`; and records on the command line."""
    brown = text_of(bench, "brown")
    speed_table(
        "Texts in bulk",
        "Brown with a sentence in each row. `tag_texts` has every token's tag read. fastnltk runs "
        "`word_tokenize` and `pos_tag_sents`, and is told that each row is a sentence. spaCy runs "
        "`nlp.pipe` with only the entity recogniser of `en_core_web_sm`.",
        "Call",
    )
    fastnltk = FASTNLTK.name, tagging_cost(bench, Model(FASTNLTK), "tag_text", brown)
    spacy = SPACY.name, tagging_cost(bench, Model(SPACY), "entity_table", brown.sized(SPACY_TOKENS))
    for name, call, peer in [
        ("en-pos", "token_table", fastnltk),
        ("en-pos", "tag_texts", fastnltk),
        ("en", "token_table", fastnltk),
        ("en-ner", "token_table", spacy),
        ("en-ner", "entity_table", spacy),
    ]:
        speed_row(f"`{name}` {call}", tagging_cost(bench, Model(MEMM, name), call, brown), *peer)

    speed_table(
        "Records on the command line",
        f"{RECORDS:,} records of {RECORD_TOKENS} tokens of Brown, beside the same words as running "
        "text in the same output format. Start-up is included.",
        "Records and options",
    )
    tokens = RECORDS * RECORD_TOKENS
    folder = _records(bench, brown.sized(tokens))
    for suffix, options in [
        ("csv", "--output jsonl"),
        ("jsonl", "--output jsonl"),
        ("csv", "--output conllu"),
        ("csv", "--output vertical"),
        ("csv", "-m en-ner --output entities"),
    ]:
        records, running = (
            measure_command(bench, *TAGGER, "tag", folder / name, *options.split(), tokens=tokens)
            for name in (f"rows.{suffix}", "rows.txt")
        )
        speed_row(f"`rows.{suffix} {options}`", records, "running text", running)


@isolated
def _records(bench: Bench, text: Text) -> Path:
    words = [word for sentence in text.sentences() for word in sentence]
    texts = [" ".join(words[i : i + RECORD_TOKENS]) for i in range(0, len(words), RECORD_TOKENS)]
    (folder := bench.new_path()).mkdir()
    (folder / "rows.txt").write_text(" ".join(texts), "utf-8")
    lines = (json.dumps({"id": n, "text": own}) + "\n" for n, own in enumerate(texts))
    (folder / "rows.jsonl").write_text("".join(lines), "utf-8")
    with (folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    return folder
