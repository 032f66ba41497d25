"""`tagger corpora`: list the named corpora, and fetch them."""

import click

from tagger.errors import TaggerError
from tagger.io import nltk_data
from tagger.io.named import CORPORA

_PACKAGES = {name: corpus.package for name, corpus in CORPORA.items()}
_PACKAGES["universal_tagset"] = nltk_data.UNIVERSAL_TAGSET


@click.group()
def corpora() -> None:
    """List and fetch the corpora that are known by name.

    \b
    Example:
      tagger corpora fetch treebank
    """


@corpora.command("list")
def list_corpora() -> None:
    """Show each named corpus, its splits, and whether it is installed.

    \b
    Example:
      tagger corpora list
    """
    rows = [("NAME", "INSTALLED", "SPLITS", "CONTENTS")]
    for name, corpus in CORPORA.items():
        installed = "no" if corpus.folder() is None else "yes"
        rows.append((name, installed, ", ".join(corpus.split_names[:3]), corpus.about))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@corpora.command()
@click.argument("name", type=click.Choice(list(_PACKAGES)), metavar="NAME")
@click.option(
    "--from",
    "origin",
    type=click.Choice(["nltk", "conda-forge"]),
    default="nltk",
    show_default=True,
    help="conda-forge downloads 500 MB through micromamba, mamba or conda.",
)
def fetch(name: str, origin: str) -> None:
    """Install a named corpus, or universal_tagset, in NLTK's data folder.

    TAGGER_NLTK_INDEX names a mirror of NLTK's data index.

    \b
    Example:
      tagger corpora fetch brown --from conda-forge
    """
    package = _PACKAGES[name]
    if package is None or nltk_data.find(package) is not None:
        click.echo(f"{name} is already installed", err=True)
        return
    from tagger.io.fetch import from_conda_forge, from_nltk

    if origin == "conda-forge":
        from_conda_forge(package)
    else:
        try:
            from_nltk(package)
        except TaggerError as error:
            other = f"tagger corpora fetch {name} --from conda-forge"
            raise TaggerError(f"{error}\nThere is another source: {other}") from None
    folder = nltk_data.find(package)
    if folder is None:
        raise TaggerError(f"the download ended, but NLTK's data folders do not hold {package}")
    click.echo(f"installed {name} in {folder}", err=True)
