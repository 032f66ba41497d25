"""Fetching a transformer's files from the Hugging Face hub."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from tagger.errors import TaggerError

_WANTED = ["config.json", "*token*.json", "vocab.*", "merges.txt", "*.model", "model*.safetensors*"]
"""Settings, tokenizers and safetensors weights: neither code nor pickles."""


@cache
def download(name: str, revision: str | None = None) -> Path:
    """The folder of a model in the hub's cache. The folder is named after its revision."""
    from huggingface_hub import snapshot_download

    if revision:  # A revision never changes, so the hub is asked only if the cache lacks it.
        with suppress(OSError, ValueError):
            folder = Path(
                snapshot_download(
                    name, revision=revision, allow_patterns=_WANTED, local_files_only=True
                )
            )
            if any(folder.glob("*.safetensors")) and (folder / "config.json").exists():
                return folder
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=_WANTED))
    except Exception as error:  # Its own errors, and those of whichever HTTP client it uses.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        fetch = f". Fetch it with: hf download {name} --revision {revision}" if revision else ""
        raise TaggerError(
            f"{name} is not on this machine, and the hub did not give it: {reason}{fetch}"
        ) from None
