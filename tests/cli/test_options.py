import click
from click.testing import CliRunner

from tagger import read_corpus
from tagger.cli.options import corpus_options


@click.command()
@click.argument("path")
@corpus_options
def show(path, reading):
    click.echo(f"{sorted(reading)} {list(read_corpus(path, **reading))}")


def test_only_the_options_that_were_given_are_passed_on():
    assert CliRunner().invoke(show, ["-"], "Ada NNP\n").stdout == "[] [[('Ada', 'NNP')]]\n"


def test_each_option_reaches_the_reader():
    options = "--format columns --word-column 3 --label 1 --feature-columns 2 --encoding latin-1"
    arguments = ["-", *options.split(), "--label-names", "O,B-PER"]
    result = CliRunner().invoke(show, arguments, b"1 NNP Zo\xeb\n")
    assert result.stdout.endswith("[[('Zoë', 'NNP', 'B-PER')]]\n")
