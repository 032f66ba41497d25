"""Reading gazetteers, from files or from strings."""

from collections.abc import Iterable, Mapping
from os import PathLike

from tagger.errors import TaggerError
from tagger.features.gazetteer import squeezed
from tagger.io.sources import open_text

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
        gazetteers[name] = sorted(set(map(squeezed, source)) - {""})
        if not gazetteers[name]:
            raise TaggerError(f"the gazetteer {name} is empty")
    return gazetteers
