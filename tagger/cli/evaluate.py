"""`tagger evaluate`."""

from dataclasses import asdict
from typing import Any

import click

from tagger.cli import results
from tagger.cli.options import corpus_options
from tagger.cli.settings import reading_for


@click.command()
@click.argument("corpus", nargs=-1)
@click.option("-m", "--model", metavar="MODEL", help="A file or a bundled name.  [default: en-pos]")
@click.option("--predicted", metavar="FILE", help="Score another tool's output, not a model.")
@results.predicted_label_option
@click.option(
    "--raw/--no-raw",
    default=None,
    help="Start from the raw text, and score its division too.  [default: for span records]",
)
@click.option("--errors", is_flag=True, help="List the commonest confusions, with examples.")
@results.greedy_option
@results.json_option
@results.html_option
@corpus_options
def evaluate(
    corpus: tuple[str, ...],
    model: str | None,
    predicted: str | None,
    predicted_label: str | None,
    raw: bool | None,
    errors: bool,
    greedy: bool,
    as_json: bool,
    html: str | None,
    reading: dict[str, Any],
) -> None:
    """Score a model on a tagged corpus.

    The name of a corpus stands for its test split. Of CoNLL-U, the model's own columns are read.

    \b
    Examples:
      tagger evaluate treebank -m wsj.tagger --errors
      tagger evaluate test.conllu -m french.tagger --raw
      tagger evaluate gold.conllu --predicted output.conllu
      tagger evaluate --predicted word-gold-prediction.txt
    """
    if predicted is not None and (model or greedy):
        raise click.UsageError("--predicted scores a file, so it takes neither -m nor --greedy")
    if predicted is None and (predicted_label or not corpus):
        raise click.UsageError("give a corpus to score a model on, or a file with --predicted")
    write_report = results.report_writer(html, [*corpus, model, predicted])

    import tagger
    from tagger.evaluation.mistakes import confusion_table

    if predicted is None:
        loaded = tagger.load(model or "en-pos")
        reading = reading_for(loaded, reading)
        if loaded.pipeline.analyzer:  # Those of its columns that the file fills are scored.
            is_standard = {"upos", "xpos", "feats", "lemma"}.issuperset(loaded.columns)
            reading["conllu_label"] = "all" if is_standard else ",".join(loaded.columns)
        gold = tagger.read_corpus(corpus, split="test", **reading)
        result = tagger.evaluate(loaded, gold, greedy=greedy, raw=raw)
    else:
        from tagger.cli.predicted import read_gold_and_predicted

        gold, output = read_gold_and_predicted(corpus, predicted, predicted_label, reading)
        result = tagger.evaluate(output, gold, raw=raw)

    if as_json:
        extra = {"confusions": list(map(asdict, result.confusions()))} if errors else {}
        results.echo_json(result.to_dict() | extra)
    else:
        click.echo(result)
        if errors:
            commonest = result.confusions()
            click.echo(f"\n{confusion_table(commonest) if commonest else 'There are no mistakes.'}")
    write_report(result)
