"""Reading gazetteers, from files or from strings."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike

from tagger.errors import TaggerError
from tagger.features.gazetteer import squeezed
from tagger.io.formats.column_values import holds_known_labels
from tagger.io.sources import open_text

_LAST_FIELD = re.compile(r"(?<!,)[ ,;/]([^ ,;/]+)$")

WordList = str | PathLike[str] | Iterable[str]


def read_gazetteers(lists: Mapping[str, WordList]) -> dict[str, list[str]]:
    """Each list's entries, from a file with one on each line or from strings."""
    if not isinstance(lists, Mapping):
        raise TaggerError("gazetteers must be a dict, such as {'city': 'cities.txt'}")
    gazetteers = {}
    for name, source in lists.items():
        if isinstance(source, str | PathLike):
            with open_text(source) as file:
                source = list(file)
        if not isinstance(name, str) or not isinstance(source, Iterable):
            raise TaggerError(
                f"a gazetteer is a name with a file or a list of strings, not {name!r}: "
                f"{source!r:.60}"
            )
        entries = list(source)
        gazetteers[name] = sorted(set(map(squeezed, entries)) - {""})
        if _have_tags(entries):
            raise TaggerError(
                f"the gazetteer {name} has a second column, but takes one word or phrase on each "
                "line; for words with their tags, use `lexicon=`"
            )
        if not gazetteers[name]:
            raise TaggerError(f"the gazetteer {name} is empty")
    return gazetteers


def _have_tags(entries: list[str]) -> bool:
    """Whether most entries hold a tab, or end in a familiar tag as `can MD` and `can,MD` do."""
    lines = list(filter(None, map(str.strip, entries[:1000])))
    ends = [match[1] if (match := _LAST_FIELD.search(line)) else "?" for line in lines]
    tabs = sum("\t" in line for line in lines)
    return 2 * tabs > len(lines) or (len(set(ends)) > 1 and holds_known_labels(ends))
