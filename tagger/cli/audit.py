"""`tagger audit`."""

from typing import Any

import click

from tagger.cli import results
from tagger.cli.options import corpus_options
from tagger.cli.settings import training_options
from tagger.kinds import KINDS

_SHOWN = 50


@click.command()
@click.argument("corpus", nargs=-1, required=True)
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(1),
    help=f"List only the surest N.  [default: {_SHOWN}; in JSON, all]",
)
@click.option(
    "--kind",
    type=click.Choice([name for name, kind in KINDS.items() if kind.probabilistic], False),
    help="[default: crf for spans, else memm]",
)
@click.option("--folds", metavar="N", type=click.IntRange(2), help="Models to train.  [default: 5]")
@results.json_option
@training_options
@corpus_options
def audit(
    corpus: tuple[str, ...],
    top: int | None,
    kind: str | None,
    folds: int | None,
    as_json: bool,
    settings: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """List the labels of a corpus that are likely to be wrong.

    Each sentence is tagged by a model that was trained on the others. The surest come first.

    \b
    Example:
      tagger audit train.conll --top 20
    """
    import tagger
    from tagger.core.display import Table, clip
    from tagger.evaluation.mistakes import example_at

    sentences = tagger.read_corpus(corpus, **reading)
    suspects = tagger.audit(sentences, kind, folds=folds, **settings)
    if as_json:
        results.echo_json(suspects[:top])
        return
    rows = []
    for suspect in suspects[: top or _SHOWN]:
        token = sentences.bounds[suspect["sentence"]] + suspect["position"]
        place = clip(f"{suspect['file']}:{suspect['line']}", 1000)
        labels = clip(suspect["label"]), clip(suspect["suggested"])
        example = example_at(sentences, token, token + 1)
        rows.append([place, *labels, f"{suspect['confidence']:.4f}", str(example)])
    if rows:
        click.echo(Table(["place", "label", "suggested", "confidence", "word"], rows, (0, 1, 2, 4)))
    summary = f"The models disagree with {len(suspects):,} of {sentences.token_count:,} labels"
    click.echo(
        summary
        + (f"; these are the surest {len(rows)}" if len(rows) < len(suspects) else "")
        + ".",
        err=True,
    )
