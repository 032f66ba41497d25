"""The output formats. Each writer turns a tagged batch into text."""

from tagger.io.writers import conllu, entities, jsonl, plain, vertical

WRITERS = {
    "slash": plain.write_slash,
    "tsv": plain.write_tsv,
    "conllu": conllu.write,
    "jsonl": jsonl.write,
    "entities": entities.write,
    "vertical": vertical.write,
}
