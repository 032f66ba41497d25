import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora beside the checkout, with NLTK_DATA pointing into it."""
    if not (SHARED / "nltk_data").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the corpora in ../shared")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NLTK_DATA", str(SHARED / "nltk_data"))
        yield SHARED
