"""Tag parts of speech and named entities; train and compare taggers."""

from importlib import import_module
from typing import TYPE_CHECKING

from tagger.errors import TaggerError, TaggerWarning

if TYPE_CHECKING:
    from tagger.api.estimators import LinearRegression, MaxEnt
    from tagger.api.load import load
    from tagger.api.model import Tagger
    from tagger.api.train import train
    from tagger.core.corpus import Corpus
    from tagger.evaluation.audit import audit
    from tagger.evaluation.comparison import compare
    from tagger.evaluation.scoring import evaluate
    from tagger.io.reading import read_corpus

__version__ = "0.2.0"
__all__ = [
    "Corpus",
    "LinearRegression",
    "MaxEnt",
    "Tagger",
    "TaggerError",
    "TaggerWarning",
    "audit",
    "compare",
    "evaluate",
    "load",
    "read_corpus",
    "train",
]

# Names are imported on first use, so that `tagger --help` does not wait for numba.
_HOMES = {
    "Corpus": "core.corpus",
    "LinearRegression": "api.estimators",
    "MaxEnt": "api.estimators",
    "Tagger": "api.model",
    "audit": "evaluation.audit",
    "compare": "evaluation.comparison",
    "evaluate": "evaluation.scoring",
    "load": "api.load",
    "read_corpus": "io.reading",
    "train": "api.train",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in ("features", "sklearn"):
            return import_module(f"tagger.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'tagger' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"tagger.{_HOMES[name]}"), name)
        return value

    def __dir__():
        return __all__
