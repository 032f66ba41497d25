"""`tagger trellis`."""

import click

from tagger.cli.tag import models_option
from tagger.io.files import atomic_write, check_writable


@click.command()
@click.argument("text", nargs=-1, required=True)
@models_option
@click.option("--html", metavar="FILE", help="Also draw the trellis, as one web page.")
def trellis(text: tuple[str, ...], models: tuple[str, ...], html: str | None) -> None:
    """Show Viterbi's table for one sentence, and the factors of each step.

    Several models are set side by side.

    \b
    Example:
      tagger trellis "Time flies like an arrow." -m hmm.tagger -m memm.tagger --html trellis.html
    """
    from tagger.api.load import load
    from tagger.inspection.page import as_page
    from tagger.inspection.text import as_text

    if html:
        check_writable(html, models)
    taggers = list(map(load, models))
    words = taggers[0].segmenter.segment([" ".join(text)], one_sentence_each=True).words()
    tables = [model.trellis(words) for model in taggers]
    if html != "-":
        click.echo(as_text(tables))
    if html:
        with atomic_write(html) as page:
            page.write(as_page(tables).encode(errors="backslashreplace"))
