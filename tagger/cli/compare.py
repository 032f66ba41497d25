"""`tagger compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from tagger.cli import results
from tagger.cli.options import corpus_options
from tagger.cli.settings import files_named, training_options
from tagger.errors import TaggerError
from tagger.kinds import DEFAULT_COMPARISON, KINDS, kind_names


def _kinds(context: click.Context, option: click.Parameter, value: str) -> list[str]:
    try:
        return [] if value == "none" else kind_names(value)
    except TaggerError as error:
        raise click.BadParameter(str(error)) from None


@click.command()
@click.argument("corpus", nargs=-1)
@click.option("--test", metavar="CORPUS", multiple=True, help="The test data.")
@click.option(
    "--kinds",
    metavar="KINDS",
    default=",".join(DEFAULT_COMPARISON),
    show_default=True,
    callback=_kinds,
    help=f"Any of {', '.join(KINDS)}; or all, or none.",
)
@click.option("--folds", metavar="N", type=click.IntRange(2), help="Cross-validate in N folds.")
@click.option(
    "--predicted", metavar="FILE", multiple=True, help="Another tool's tagging of the test data."
)
@results.predicted_label_option
@click.option("--curve", is_flag=True, help="Add learning curves.")
@results.greedy_option
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1),
    help="Models to train at a time.  [default: one a core, at most 4]",
)
@results.json_option
@results.html_option
@training_options
@corpus_options
def compare(
    corpus: tuple[str, ...],
    test: tuple[str, ...],
    kinds: list[str],
    folds: int | None,
    predicted: tuple[str, ...],
    predicted_label: str | None,
    curve: bool,
    greedy: bool,
    jobs: int | None,
    as_json: bool,
    html: str | None,
    settings: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Train several kinds of tagger, and tell which is best.

    CORPUS is treebank unless given. Without --test or --folds, a named corpus is tested on its
    standard split, and any other on every tenth sentence. A training option goes to the kinds that
    it applies to.

    \b
    Examples:
      tagger compare sample --folds 5
      tagger compare train.conllu --test dev.conllu --kinds all --html report.html
    """
    if test and folds:
        raise click.UsageError("--folds makes its own test sets, so it cannot go with --test")
    if not kinds and not (predicted and test):
        raise click.UsageError("without any kinds, give --test and --predicted")
    write_report = results.report_writer(html, [*corpus, *test, *predicted, *files_named(settings)])

    import tagger
    from tagger.cli.predicted import read_predicted
    from tagger.io.named import has_standard_split

    corpus = corpus or ("treebank",)
    if not (test or folds) and all(map(has_standard_split, corpus)):
        test = corpus
    split = "train" if test else None
    train = tagger.read_corpus(corpus, split=split, **reading) if kinds else tagger.Corpus.of([])
    gold = tagger.read_corpus(test, split="test", **reading) if test else None
    outputs = [read_predicted(path, gold or train, predicted_label, reading) for path in predicted]
    comparison = tagger.compare(
        train,
        gold,
        kinds,
        folds,
        predicted=dict(zip(_short_names(predicted), outputs, strict=True)),
        curve=curve,
        greedy=greedy,
        jobs=jobs,
        **settings,
    )
    if as_json:
        results.echo_json(comparison.to_dict())
    else:
        click.echo(comparison)
    write_report(comparison)


def _short_names(paths: Sequence[str]) -> Sequence[str]:
    names = [Path(path).name for path in paths]
    return names if len(set(names)) == len(names) else paths
