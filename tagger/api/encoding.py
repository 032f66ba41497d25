"""Running an encoder once over all the sentences that a long job will read again and again."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike

from tagger.api.progress import progress_bar
from tagger.core.arrays import split
from tagger.core.batch import Batch
from tagger.features.encoder import Encoder, find_transformer


@contextmanager
def encoded(
    encoder: Encoder | str | PathLike[str] | None, batches: Iterable[Batch | None], progress: bool
) -> Iterator[float]:
    """Inside the block, these batches' vectors cost nothing. Gives the seconds that a word took."""
    if encoder is None:
        yield 0.0
        return
    transformer = encoder.transformer if isinstance(encoder, Encoder) else find_transformer(encoder)
    sentences = [s for batch in batches if batch for s in split(batch.words(), batch.bounds)]
    with ExitStack() as stack:
        with progress_bar("Encoding", sum(map(len, sentences)), progress) as advance:
            stack.enter_context(transformer.holding(sentences, advance))
        yield transformer.seconds_per_word
