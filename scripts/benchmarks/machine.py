"""What the figures were measured on."""

import os
import platform
from importlib.metadata import version

from benchmarks.measure import PATIENCE_SECONDS, Bench

PACKAGES = "memm-tagger numba numpy python-crfsuite sklearn-crfsuite nltk fastnltk spacy conllu"


def machine(bench: Bench) -> None:
    """The machine, the versions and the method."""
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, {versions}.\n"
        f"Times are wall time on one thread: the median of {bench.repeats} runs, or of as many as "
        f"start within {PATIENCE_SECONDS} s.\n"
        "Each case has its own process, whose peak memory includes the input and the result."
    )
