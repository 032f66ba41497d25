"""`tagger evaluate`."""

from dataclasses import asdict
from typing import Any

import click

from tagger.cli import results
from tagger.cli.options import corpus_options


@click.command()
@click.argument("corpus", nargs=-1, required=True)
@click.option("-m", "--model", metavar="MODEL", help="A file or a bundled name.  [default: en-pos]")
@click.option("--predicted", metavar="FILE", help="Score another tool's output, not a model.")
@click.option("--errors", is_flag=True, help="List the commonest confusions, with examples.")
@results.greedy_option
@results.json_option
@results.html_option
@corpus_options
def evaluate(
    corpus: tuple[str, ...],
    model: str | None,
    predicted: str | None,
    errors: bool,
    greedy: bool,
    as_json: bool,
    html: str | None,
    reading: dict[str, Any],
) -> None:
    """Score a model on a tagged corpus.

    The name of a corpus stands for its test split. Of CoNLL-U, the model's own column is read.

    \b
    Examples:
      tagger evaluate treebank -m wsj.tagger --errors
      tagger evaluate gold.conllu --predicted output.conllu
    """
    if predicted is not None and (model or greedy):
        raise click.UsageError("--predicted scores a file, so it takes neither -m nor --greedy")
    write_report = results.report_writer(html, [*corpus, model, predicted])

    import tagger
    from tagger.evaluation.mistakes import confusion_table

    if predicted is None:
        loaded = tagger.load(model or "en-pos")
        gold = tagger.read_corpus(corpus, split="test", conllu_label=loaded.column, **reading)
        result = tagger.evaluate(loaded, gold, greedy=greedy)
    else:
        gold = tagger.read_corpus(corpus, split="test", **reading)
        result = tagger.evaluate(results.read_predicted(predicted, gold, reading), gold)

    if as_json:
        extra = {"confusions": list(map(asdict, result.confusions()))} if errors else {}
        results.echo_json(result.to_dict() | extra)
    else:
        click.echo(result)
        if errors:
            commonest = result.confusions()
            click.echo(f"\n{confusion_table(commonest) if commonest else 'There are no mistakes.'}")
    write_report(result)
