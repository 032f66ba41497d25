"""Finding NLTK's data packages, zipped or not."""

import os
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from tagger.errors import TaggerError

Folder = Path | zipfile.Path
UNIVERSAL_TAGSET = "taggers/universal_tagset"


def find(package: str) -> Folder | None:
    """The folder of a package such as `corpora/brown`, wherever NLTK would find it."""
    name = package.rpartition("/")[2]
    for root in _roots():
        folder, archive = Path(root, package), Path(root, f"{package}.zip")
        if os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            return folder
        if os.path.isfile(archive):  # noqa: PTH113
            try:
                return zipfile.Path(archive, f"{name}/")
            except (OSError, zipfile.BadZipFile) as error:
                raise TaggerError(f"cannot read {archive}: {error}; delete it") from None
    return None


def _roots() -> Iterator[str]:
    given = [*filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep))]
    # NLTK takes a second to import. Its search path starts with these, so most look-ups end here.
    if "nltk" not in sys.modules:
        yield from map(os.path.expanduser, [*given, "~/nltk_data"])
    import nltk.data

    # NLTK reads the variable only once, as it is imported.
    yield from nltk.data.path + given


def files_matching(folder: Folder, pattern: str) -> list[Folder]:
    """The files whose path under the folder matches, in order of that path."""
    if isinstance(folder, Path):
        names = [path.relative_to(folder).as_posix() for path in folder.rglob("*")]
    else:
        names = [name.removeprefix(folder.at) for name in folder.root.namelist()]
    return [folder / name for name in sorted(names) if re.fullmatch(pattern, name)]
