"""Opening the files of release 0.1, by rewriting their JSON as format 2 has it."""

from typing import Any


def upgrade(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has one model, with all its fields at the top and its records as lists."""
    words, counts = old["lexicon"]
    featurizer = {
        "templates": old["templates"],
        "conventions": old["conventions"],
        "lexicon": {"words": words, "counts": _named("row column value", counts)},
        "values": _dictionary(old["values"]),
        "entries": _dictionary(old["entries"]),
        "keys": old["keys"],
        "feature_columns": old["feature_columns"],
        "vectors": old["vectors"] and "vectors",
        "gazetteers": _dictionary(dict(old["gazetteers"])),
        "functions": old["functions"],
    }
    tags = [_named("label role type touching", tag) for tag in old["tags"]]
    model = {
        "kind": old["kind"],
        "tagset": {"tags": tags, "scheme": old["scheme"]},
        "featurizer": featurizer,
        "weights": _named("row column value", old["weights"]),
        "extras": _dictionary(old["extras"]),
        "settings": _dictionary(old["settings"]),
        "data": _dictionary(old["data"]),
    }
    parts = {"model": model}
    if old["vectors"]:
        parts["vectors"] = vectors = _named("words table lower_case", old["vectors"])
        vectors["format_1_pieces"] = any(w[:2] == "##" and w.strip("#") for w in vectors["words"])
    return {"pipeline": {"model": "model"}, "parts": parts}


def _named(keys: str, values: list[Any]) -> dict[str, Any]:
    return dict(zip(keys.split(), values, strict=True))


def _dictionary(items: dict[str, Any]) -> list[list[Any]]:
    return [list(items.keys()), list(items.values())]
