"""An example of training from a script, with a feature of your own.

python scripts/train_tagger.py my.tagger
"""

import sys

import tagger
from tagger.features import default_extractors


def in_question(words: list[str], i: int) -> list[str]:
    """A word such as `that` or `do` is used otherwise in a question."""
    return [words[i].lower()] if words[-1] == "?" else []


path = sys.argv[1] if len(sys.argv) > 1 else "my.tagger"
train, test = tagger.read_corpus("sample:train"), tagger.read_corpus("sample:test")

model = tagger.train(train, kind="memm", extractors=[*default_extractors(), in_question])
print(tagger.evaluate(model, test))
model.save(path)

# A model file holds no code, so the function is passed in again.
model = tagger.load(path, extractors=[in_question])
print(model.tag(["Does", "time", "fly", "?"]))
