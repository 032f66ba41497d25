"""Installing one of NLTK's data packages, from NLTK's index or from conda-forge."""

import io
import logging
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path

import nltk.downloader

from tagger.errors import TaggerError

TIMEOUT_SECONDS = 10
_CONDA_CLIENTS = ("micromamba", "mamba", "conda")
_REFUSED = (
    "That is NLTK's own rule. It refuses loopback and private addresses, proxies that it has not "
    "been told to trust, and files outside its data folders."
)


def from_nltk(package: str) -> None:
    """Install a package such as `corpora/brown` with NLTK's downloader."""
    name = package.rpartition("/")[2]
    index = os.environ.get("TAGGER_NLTK_INDEX") or None
    downloader = nltk.downloader.Downloader(index, str(_data_folder()))
    listing: Future[object] = Future()

    def look_up() -> None:
        try:
            listing.set_result(downloader.info(name))
        except Exception as error:
            listing.set_exception(error)

    # No socket's time-out covers looking up the host's name, which may take minutes.
    threading.Thread(target=look_up, daemon=True).start()
    try:
        entry = listing.result(TIMEOUT_SECONDS)
        with _impatient():
            downloader.download(
                entry, quiet=True, raise_on_error=True, print_error_to=io.StringIO()
            )
    except Exception as error:  # the network, XML and zip each raise their own
        reason = str(error) or f"no answer in {TIMEOUT_SECONDS} seconds"
        advice = _REFUSED if "Security Violation" in reason else "Check the network."
        raise TaggerError(f"NLTK's downloader could not fetch {name}: {reason}\n{advice}") from None


@contextmanager
def _impatient() -> Iterator[None]:
    """Give up on a stalled download. NLTK waits two minutes; its older releases, for ever."""
    own, default = getattr(nltk.downloader, "NETWORK_TIMEOUT", None), socket.getdefaulttimeout()
    nltk.downloader.NETWORK_TIMEOUT = TIMEOUT_SECONDS
    socket.setdefaulttimeout(TIMEOUT_SECONDS)
    try:
        yield
    finally:
        nltk.downloader.NETWORK_TIMEOUT = own
        socket.setdefaulttimeout(default)


def from_conda_forge(package: str) -> None:
    """Take a package out of conda-forge's `nltk_data`, and keep nothing else of it."""
    client = next(filter(None, map(shutil.which, _CONDA_CLIENTS)), None)
    if client is None:
        raise TaggerError(f"conda-forge needs one of {', '.join(_CONDA_CLIENTS)} on the PATH")
    target = _data_folder() / package
    logging.getLogger("tagger").info(
        "downloading nltk_data from conda-forge (500 MB), to keep only %s", target.name
    )
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, so that the corpus arrives whole, by a rename.
        with tempfile.TemporaryDirectory(prefix=".fetch-", dir=target.parent) as scratch:
            found = _install(client, Path(scratch), package)
            # A copy, because NLTK refuses the hard links and permissions that conda leaves.
            draft = Path(scratch, found.name)
            if found.is_dir():
                shutil.copytree(found, draft, copy_function=shutil.copyfile)
            else:
                shutil.copyfile(found, draft)
            draft.replace(target.with_name(found.name))
    except OSError as error:
        raise TaggerError(f"cannot install {target}: {error}") from None


def _install(client: str, scratch: Path, package: str) -> Path:
    prefix = scratch / "environment"
    options = ["--yes", "--no-deps", "--override-channels", "-c", "conda-forge"]
    result = subprocess.run(
        [client, "create", "-p", str(prefix), *options, "nltk_data"],
        env=os.environ | {"CONDA_PKGS_DIRS": str(scratch / "cache")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode:
        reason = "\n".join((result.stderr or result.stdout).strip().splitlines()[-5:])
        raise TaggerError(f"{Path(client).name} could not install nltk_data: {reason}")
    for pattern in (package, f"{package}.zip"):
        for found in prefix.glob(f"**/nltk_data/{pattern}"):
            return found
    raise TaggerError(f"conda-forge's nltk_data does not hold {package}")


def _data_folder() -> Path:
    """Where NLTK puts its data. It would pass over a folder in NLTK_DATA that is yet to be made."""
    if first := os.environ.get("NLTK_DATA", "").split(os.pathsep)[0]:
        with suppress(OSError):
            Path(first).expanduser().mkdir(parents=True, exist_ok=True)
            if os.access(Path(first).expanduser(), os.W_OK):
                return Path(first).expanduser()
    return Path(nltk.downloader.Downloader().default_download_dir())
