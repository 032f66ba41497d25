"""`tagger train`."""

import time
from typing import Any

import click

from tagger.cli.options import check_output, corpus_options
from tagger.cli.settings import files_named, reading_for, training_options
from tagger.errors import TaggerError
from tagger.kinds import KINDS


@click.command()
@click.argument("corpus", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option("--kind", type=click.Choice(list(KINDS), False), help="[default: memm]")
@click.option("--dev", metavar="CORPUS", help="Keep the epoch that scores best on this corpus.")
@click.option("--init", metavar="MODEL", help="Go on from this model.")
@training_options
@corpus_options
def train(
    corpus: tuple[str, ...],
    output: str,
    kind: str | None,
    dev: str | None,
    init: str | None,
    settings: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Train a tagger on tagged files, folders or a named corpus.

    \b
    Examples:
      tagger train sample -o sample.tagger
      tagger train train.conll --dev dev.conll --kind crf -o entities.tagger
    """
    import tagger
    from tagger.core.uncertain import all_choices
    from tagger.training.settings import settings_for

    check_output(output, [*corpus, dev, *files_named(settings)])
    old = tagger.load(init) if init else None
    kind = kind or (old.kind if old else "memm")
    try:
        settings_for(KINDS[kind], settings | {"dev": dev, "init": init})
    except TaggerError as error:
        raise click.UsageError(str(error)) from None

    reading = reading_for(old, reading) if old else reading
    sentences = tagger.read_corpus(corpus, split="train", **reading)
    held_out = tagger.read_corpus(dev, split="dev", **reading) if dev else None
    start = time.perf_counter()
    model = tagger.train(sentences, kind, dev=held_out, init=old, **settings)
    model.save(output)
    labels = len(all_choices(sentences.labels))
    summary = f"{model.model.data['tokens']:,} tokens with {labels} labels"
    click.echo(f"Trained {kind} on {summary} in {time.perf_counter() - start:.1f} s.", err=True)
    if scores := model.model.data.get("dev_scores"):
        best, measure = max(scores), "F1" if model.scheme else "accuracy"
        epoch = len(scores) - scores[::-1].index(best)
        click.echo(f"Kept epoch {epoch} of {len(scores)}: dev {measure} {best:.2%}.", err=True)
    click.echo(f"Saved {output}.", err=True)
