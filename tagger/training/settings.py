"""The settings of training: their defaults for each kind, and which of them a kind has."""

import math
from dataclasses import asdict, dataclass, replace
from numbers import Integral, Real
from typing import Any

from tagger.errors import TaggerError
from tagger.kinds import Kind, kind_named
from tagger.limits import MAX_WINDOW

SMALL_CORPUS = 20_000
"""With fewer tokens, even features that are seen once count, and training takes more epochs."""

_TOKENS_FOR_AN_EPOCH_LESS = 300_000

_ALWAYS = {"order", "seed", "lexicon", "keep_copies", "progress"}


@dataclass(frozen=True)
class Settings:
    order: int = 0
    window: int = 2
    optimizer: str = "adagrad"
    epochs: int = 10
    l1: float = 0.0
    l2: float = 0.0
    dropout: float = 0.0
    seed: int = 0
    smoothing: bool = True

    def as_dict(self, kind: Kind) -> dict[str, Any]:
        """The settings that apply to this kind."""
        return applicable(kind.name, asdict(self))


_LBFGS_DEFAULTS: dict[str, Any] = {"epochs": 100, "dropout": 0.0, "l2": 0.5}


def applicable(kind_name: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Those of the settings that mean something to this kind."""
    kind = kind_named(kind_name)
    return {
        name: value
        for name, value in settings.items()
        if name in kind.defaults.keys() | _ALWAYS and (name != "order" or value in kind.orders)
    }


def settings_for(kind: Kind, given: dict[str, Any], tokens: int = SMALL_CORPUS) -> Settings:
    """The kind's defaults, overridden by what the user gave. None means not given."""
    given = {name: value for name, value in given.items() if value is not None}
    if given.get("order", kind.orders[0]) not in kind.orders:
        orders = " or ".join(map(str, sorted(kind.orders)))
        raise TaggerError(f"the order of {kind.name} is {orders}, not {given['order']!r}")
    if foreign := given.keys() - applicable(kind.name, given).keys():
        raise TaggerError(f"{kind.name} has no use for {', '.join(sorted(foreign))}")
    defaults = {name: value for name, value in kind.defaults.items() if value is not None}
    settings = Settings(order=kind.orders[0], epochs=_epochs(tokens), **defaults)
    if given.get("optimizer") == "lbfgs":
        if given.get("l1") or given.get("dropout"):
            raise TaggerError(
                "l1 and dropout need the optimizer adagrad: L-BFGS needs a smooth loss"
            )
        settings = replace(settings, **_LBFGS_DEFAULTS)
    elif given.get("optimizer", "adagrad") != "adagrad":
        raise TaggerError(f"unknown optimizer {given['optimizer']!r}; choose adagrad or lbfgs")
    if given.get("smoothing", True) not in (True, False):
        raise TaggerError(f"smoothing must be True or False, not {given['smoothing']!r}")
    chosen = {name: given[name] for name in asdict(settings) if name in given}
    for name, (number, least, beyond, wanted) in _RANGES.items():
        if name in chosen:
            if not isinstance(chosen[name], number) or not least <= chosen[name] < beyond:
                raise TaggerError(f"{name} must be {wanted}, not {chosen[name]!r}")
            chosen[name] = int(chosen[name]) if number is Integral else float(chosen[name])
    return replace(settings, **chosen)


def _epochs(tokens: int) -> int:
    """The larger the corpus, the sooner its dev score stops rising."""
    if tokens < SMALL_CORPUS:
        return min(max(2 * SMALL_CORPUS // tokens, Settings.epochs), 30)
    return max(Settings.epochs - tokens // _TOKENS_FOR_AN_EPOCH_LESS, 7)


_RANGES: dict[str, tuple[Any, float, float, str]] = {
    "order": (Integral, 0, 3, "a whole number"),
    "window": (Integral, 0, MAX_WINDOW + 1, f"a whole number from 0 to {MAX_WINDOW}"),
    "epochs": (Integral, 1, math.inf, "a whole number from 1"),
    "seed": (Integral, 0, math.inf, "a whole number from 0"),
    "l1": (Real, 0, 1e30, "a number from 0"),
    "l2": (Real, 0, 1e30, "a number from 0"),
    "dropout": (Real, 0, 1, "at least 0 and under 1"),
}
