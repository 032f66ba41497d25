"""`tagger inspect`."""

import click


@click.command()
@click.argument("model")
@click.option(
    "--top", type=click.IntRange(0), default=10, show_default=True, help="Rows in each ranking."
)
def inspect(model: str, top: int) -> None:
    """Show a model's kind, tags, settings, training data and strongest weights.

    An HMM's transitions and emissions are shown as probabilities.

    \b
    Example:
      tagger inspect en-ner
    """
    from tagger.api.load import read_model
    from tagger.inspection.summary import summarise
    from tagger.models.file import from_bytes

    click.echo(summarise(from_bytes(read_model(model), model, None), top))
