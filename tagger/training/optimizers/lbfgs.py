"""Batch optimisation, by scipy's L-BFGS."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tagger.core.arrays import Floats


def minimize(
    loss: Callable[[Floats], tuple[float, Floats]],
    size: int,
    l2: float,
    iterations: int,
    go_on: Callable[[Floats], bool] = lambda weights: True,
) -> Floats:
    """Minimise loss(w) + l2 |w|² / 2 from 0. `go_on` gets each iterate, and may end the search."""
    from scipy import optimize

    def regularised(weights: Any) -> tuple[float, Any]:
        value, gradient = loss(weights)
        return value + l2 * float(weights @ weights) / 2, gradient + l2 * weights

    def callback(xk: Any) -> None:
        if not go_on(xk):
            raise StopIteration

    result = optimize.minimize(
        regularised,
        np.zeros(size),
        jac=True,
        method="L-BFGS-B",
        callback=callback,
        options={"maxiter": iterations, "maxcor": 6},
    )
    return result.x
