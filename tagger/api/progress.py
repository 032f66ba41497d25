"""The progress bar of every long job."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    title: str, total: int | None, wanted: bool = True
) -> Iterator[Callable[..., None]]:
    """Show a bar on standard error, if that is a terminal, and give the function that moves it.

    That function takes the number of steps done since its last call, which is 1 by default.
    `total` is the number of steps in all, or None if it is not known.
    """
    if not (wanted and sys.stderr is not None and sys.stderr.isatty()):
        yield lambda steps=1: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # The bar has no thread of its own to refresh it, because a job may fork workers.
    # Standard output may be carrying results, so it is left alone.
    with Progress(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task(title, total=total)
        yield lambda steps=1: bar.update(task, advance=steps, refresh=True)
