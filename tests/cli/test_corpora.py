import hashlib
import socket
import sys
import threading
import zipfile

import nltk.downloader
import pytest
from click.testing import CliRunner

from tagger import TaggerError, read_corpus
from tagger.cli.corpora import corpora
from tagger.io import fetch

TEXT = "A/at cat/nn\n"
SENTENCES = [[("A", "at"), ("cat", "nn")]]


def run(*arguments):
    return CliRunner().invoke(corpora, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def dead_index(nltk_folder, monkeypatch):
    """A loopback port that is ours and takes no calls, so that no test reaches the network."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        monkeypatch.setenv(
            "TAGGER_NLTK_INDEX", f"http://127.0.0.1:{port.getsockname()[1]}/index.xml"
        )
        yield


@pytest.fixture
def mirror(nltk_folder, monkeypatch):
    """An index of one corpus. NLTK reads a local one only from inside its data folders."""
    archive, index = nltk_folder / "mirrored.zip", nltk_folder / "index.xml"
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("brown/ca01", TEXT)
    data = archive.read_bytes()
    index.write_text(
        f'<nltk_data><packages><package id="brown" subdir="corpora" url="{archive.as_uri()}" '
        f'size="{len(data)}" unzipped_size="{len(TEXT)}" unzip="1" '
        f'checksum="{hashlib.md5(data).hexdigest()}" '
        f'sha256_checksum="{hashlib.sha256(data).hexdigest()}"/></packages></nltk_data>'
    )
    monkeypatch.setenv("TAGGER_NLTK_INDEX", f"file://localhost{index}")


@pytest.fixture
def client(tmp_path, monkeypatch):
    """Put a conda client on the PATH, which runs some Python with `prefix` set."""

    def install(code):
        script = tmp_path / "mamba"
        script.write_text(
            f"#!{sys.executable}\nimport pathlib, sys\n"
            "assert 'conda-forge' in sys.argv and sys.argv[-1] == 'nltk_data'\n"
            f"prefix = pathlib.Path(sys.argv[sys.argv.index('-p') + 1])\n{code}"
        )
        script.chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    return install


def test_list_shows_what_is_installed():
    rows = {line.split()[0]: line.split()[1] for line in run("list").stdout.splitlines()}
    assert (rows["sample"], rows["brown"], rows["conll2002-nl"]) == ("yes", "no", "no")


def test_fetch_from_a_mirror(mirror):
    assert "installed brown in" in run("fetch", "brown").stderr
    assert read_corpus("brown") == SENTENCES
    assert "already installed" in run("fetch", "brown").stderr


def test_a_mirror_that_lacks_the_corpus(mirror):
    with pytest.raises(TaggerError, match="could not fetch treebank"):
        run("fetch", "treebank")


def test_an_index_that_cannot_be_reached_points_to_conda_forge():
    with pytest.raises(TaggerError, match="tagger corpora fetch brown --from conda-forge"):
        run("fetch", "brown")


def test_a_silent_index_is_given_up_on(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(nltk.downloader.Downloader, "info", lambda *_: released.wait())
    monkeypatch.setattr(fetch, "TIMEOUT_SECONDS", 0.01)
    with pytest.raises(TaggerError, match="no answer in"):
        run("fetch", "brown")
    released.set()


def test_a_stalled_download_is_given_up_on(mirror, nltk_folder, monkeypatch):
    urlopen, waits = nltk.downloader.urlopen, []

    def stall(url, **options):
        if url.endswith(".xml"):
            return urlopen(url, **options)
        waits.append(options.get("timeout", socket.getdefaulttimeout()))
        raise TimeoutError("timed out")

    monkeypatch.setattr(nltk.downloader, "urlopen", stall)
    with pytest.raises(TaggerError, match="timed out\nCheck the network"):
        run("fetch", "brown")
    assert waits == [10]
    assert socket.getdefaulttimeout() is None
    assert not list(nltk_folder.glob("corpora/*"))


def test_a_refusal_by_nltk_is_not_blamed_on_the_network():
    pytest.importorskip("nltk.pathsec")
    with pytest.raises(TaggerError, match=r"NLTK's own rule\. It refuses loopback") as caught:
        run("fetch", "brown")
    assert "Check the network" not in str(caught.value)


def test_conda_forge_leaves_only_the_corpus(client, nltk_folder):
    client(
        "for name in ('brown', 'reuters'):\n"
        "    (prefix / 'lib/nltk_data/corpora' / name).mkdir(parents=True)\n"
        f"    (prefix / 'lib/nltk_data/corpora' / name / 'ca01').write_text({TEXT!r})\n"
    )
    run("fetch", "brown", "--from", "conda-forge")
    assert read_corpus("brown") == SENTENCES
    assert [path.name for path in nltk_folder.rglob("*")] == ["corpora", "brown", "ca01"]


@pytest.mark.parametrize(
    ("code", "message"),
    [(None, "on the PATH"), ("sys.exit('disk full')", "mamba .* disk full"), ("", "does not hold")],
)
def test_conda_forge_fails_clearly_and_leaves_nothing(client, nltk_folder, code, message):
    if code is not None:
        client(code)
    with pytest.raises(TaggerError, match=message):
        run("fetch", "brown", "--from", "conda-forge")
    assert not list(nltk_folder.glob("*/*"))


def test_an_unknown_name_is_wrong_usage():
    assert run("fetch", "nothing").exit_code == 2
