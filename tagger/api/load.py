"""Opening a saved or bundled model."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from tagger.api.model import Tagger
from tagger.core.jobs import collector_paused
from tagger.errors import TaggerError
from tagger.features.extractors import Extractor, named, sort_extractors
from tagger.models import file

BUNDLED = ("en-pos", "en-upos", "en", "en-ner", "en-entities")


@collector_paused()
def load(source: str | PathLike[str] = "en-pos", extractors: Iterable[Extractor] = ()) -> Tagger:
    """Open a model file or a bundled model. `extractors` are the functions it was trained with."""
    functions = named(sort_extractors([extractors] if callable(extractors) else extractors)[1])
    model = Tagger(file.from_bytes(read_model(source), str(source), functions), Path(source).stem)
    model.decoder.prepare()
    return model


def read_model(source: str | PathLike[str]) -> bytes:
    if not isinstance(source, str | PathLike):
        raise TaggerError(f"expected a model's path or name, not {source!r:.60}")
    path = Path(source)
    if source in BUNDLED and not path.is_file():
        path = file.BUNDLE / f"{source}.tagger"
    try:
        with path.open("rb") as stream:
            magic = stream.read(len(file.MAGIC))
            return magic + stream.read() if magic == file.MAGIC else magic
    except (OSError, ValueError) as error:
        raise TaggerError(
            f"cannot open the model {source}: {getattr(error, 'strerror', error)}; "
            f"give a model file, or one of {', '.join(BUNDLED)}"
        ) from None
