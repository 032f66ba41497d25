"""The corpora that are known by name."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tagger.errors import TaggerError
from tagger.io import nltk_data
from tagger.io.nltk_data import Folder

if TYPE_CHECKING:
    from tagger.core.corpus import Corpus


@dataclass(frozen=True)
class NamedCorpus:
    name: str
    about: str
    package: str | None
    """Its place in NLTK's data. None for the corpus that ships with this program."""
    files: str
    format: str
    splits: Mapping[str, str] = field(default_factory=dict)
    """The files of each standard split. Without any, every tenth sentence is for testing."""
    features: tuple[str, ...] = ()
    skip_untagged: bool = False

    def folder(self) -> Folder | None:
        if self.package:
            return nltk_data.find(self.package)
        # A wheel holds the sample inside the package; a checkout holds it beside the package.
        package = Path(__file__).parents[1]
        folders = (package / "data", package.parent / "corpora")
        return next((folder for folder in folders if (folder / "sample.tsv").is_file()), None)

    @property
    def split_names(self) -> list[str]:
        return list(self.splits) or ["train", "test"]

    def paths(self, split: str | None) -> list[Folder]:
        if split is not None and split not in self.split_names:
            choices = ", ".join(f"{self.name}:{name}" for name in self.split_names)
            raise TaggerError(f"{self.name} has no split {split!r}; it has {choices}")
        folder = self.folder()
        if folder is None:
            raise TaggerError(
                f"the corpus {self.name} is not installed; "
                f"get it with: tagger corpora fetch {self.name}"
            )
        patterns = [self.splits[split]] if split and split in self.splits else self.files.split()
        paths = [path for pattern in patterns for path in nltk_data.files_matching(folder, pattern)]
        if not paths:
            raise TaggerError(
                f"{folder} lacks the files of {self.name}; "
                f"delete it, then run: tagger corpora fetch {self.name}"
            )
        return paths

    def select(self, corpus: "Corpus", split: str | None) -> "Corpus":
        """The sentences of the split, out of all that its `paths` hold."""
        if self.splits or split is None:
            return corpus
        import numpy as np  # not at the top, for `tagger --help` imports this module

        return corpus.take(np.flatnonzero((np.arange(len(corpus)) % 10 == 9) == (split == "test")))


def _conll2002(language: str, code: str, prefix: str) -> NamedCorpus:
    train, dev, test = (f"{prefix}.{part}" for part in ("train", "testa", "testb"))
    return NamedCorpus(
        f"conll2002-{code}",
        f"{language} news, named entities",
        "corpora/conll2002",
        f"{train} {dev} {test}",
        "columns",
        {"train": train, "dev": dev, "test": test, "testa": dev, "testb": test},
    )


CORPORA = {
    corpus.name: corpus
    for corpus in (
        NamedCorpus(
            "sample", "Varied English, model-labelled Penn tags", None, "sample.tsv", "columns"
        ),
        NamedCorpus(
            "treebank",
            "Wall Street Journal, Penn tags",
            "corpora/treebank",
            r"combined/wsj_\d+\.mrg",
            "trees",
            {
                "train": r"combined/wsj_0(0\d|1[0-5])\d\.mrg",
                "test": r"combined/wsj_01[6-9]\d\.mrg",
            },
        ),
        NamedCorpus(
            "brown", "American English, Brown tags", "corpora/brown", r"c[a-z]\d\d", "slash"
        ),
        NamedCorpus(
            "masc",
            "Written and spoken English, Penn tags",
            "corpora/masc_tagged",
            r"(spoken|written)/.*\.txt",
            "slash",
            skip_untagged=True,
        ),
        NamedCorpus(
            "conll2000",
            "Wall Street Journal, chunks",
            "corpora/conll2000",
            "train.txt test.txt",
            "columns",
            {"train": "train.txt", "test": "test.txt"},
            features=("2",),
        ),
        _conll2002("Spanish", "es", "esp"),
        _conll2002("Dutch", "nl", "ned"),
    )
}


def lookup(source: object) -> tuple[NamedCorpus, str | None] | None:
    """The corpus and the split that `treebank:train` names. A path of that name comes first."""
    if not isinstance(source, str):
        return None
    name, colon, split = source.partition(":")
    if name not in CORPORA or os.path.lexists(source):
        return None
    return CORPORA[name], split if colon else None


def has_standard_split(name: str) -> bool:
    """Whether this is the bare name of a corpus that comes with a training and a test set."""
    found = lookup(name)
    return bool(found and found[0].splits and found[1] is None)
