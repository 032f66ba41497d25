"""Draw docs/comparison.svg, the README's plot: the kinds on the treebank's standard split."""

from pathlib import Path

import tagger
from tagger.evaluation import plots
from tagger.kinds import KINDS

train, test = tagger.read_corpus("treebank:train"), tagger.read_corpus("treebank:test")
# The baseline lies so far below that it would crowd the others together.
comparison = tagger.compare(train, test, [kind for kind in KINDS if kind != "baseline"])
print(comparison)
image = plots.draw(comparison, plots.scores, plots.familiarity)
(Path(__file__).parents[1] / "docs" / "comparison.svg").write_text(image, encoding="utf-8")
