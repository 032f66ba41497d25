import os
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from tagger.api.load import load
from tagger.cli import main

ROOT = Path(__file__).parents[1]


def python(*arguments, **options):
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """`build` makes the wheel from the source distribution, so both are put to the test."""
    folder = tmp_path_factory.mktemp("dist")
    python("-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_package_and_its_data_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    files = (path for path in (ROOT / "tagger").rglob("*") if path.is_file())
    source = {
        path.relative_to(ROOT).as_posix() for path in files if "__pycache__" not in path.parts
    }
    assert names == source | {"tagger/py.typed", "tagger/data/sample.tsv"}
    assert wheel.stat().st_size < 40e6


def test_the_wheel_runs_away_from_the_checkout(wheel, tmp_path):
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert python("-c", "import tagger; print(tagger.__file__)", **away).stdout.startswith(
        str(site)
    )

    tagged = python(site / "bin" / "tagger", "tag", input="The dog barked.", **away)
    expected = load("en-pos").tag(["The", "dog", "barked", "."])
    assert tagged.stdout.split() == [f"{word}/{tag}" for word, tag in expected]
    compared = python("-m", "tagger", "compare", "sample", "--kinds", "baseline,hmm", **away)
    assert "baseline" in compared.stdout and "hmm" in compared.stdout


def test_the_version_is_the_distribution_s_and_is_in_the_changelog():
    released = version("memm-tagger")
    assert python("-m", "tagger", "--version").stdout == f"tagger, version {released}\n"
    assert f"## {released}" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("arguments", [("-c", "import tagger"), ("-m", "tagger", "--help")])
def test_nothing_heavy_is_imported_before_it_is_needed(arguments):
    log = python("-X", "importtime", *arguments).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "tagger" in imported
    assert not imported & {"numba", "scipy", "nltk", "sklearn"}


def commands(command=main, path=()):
    yield " ".join(path)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*path, name))


@pytest.mark.parametrize("command", list(commands()))
def test_each_command_s_help_has_an_example(command):
    text = CliRunner().invoke(main, [*command.split(), "--help"]).stdout
    assert f"tagger {command}" in text.partition("Example")[2]


@pytest.mark.parametrize(
    ("typed", "completion"),
    [
        ("tagger ev", "evaluate"),
        ("tagger tag --output js", "jsonl"),
        ("tagger train --ki", "--kind"),
    ],
)
def test_the_shell_completes(typed, completion):
    asked = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    result = CliRunner().invoke(main, env=asked | {"_TAGGER_COMPLETE": "bash_complete"})
    assert result.stdout == f"plain,{completion}\n"
