"""Draw docs/comparison.svg, the README's plot: every kind on the treebank's standard split."""

from pathlib import Path

import tagger
from tagger.evaluation import plots

train, test = tagger.read_corpus("treebank:train"), tagger.read_corpus("treebank:test")
comparison = tagger.compare(train, test, kinds="all", jobs=1)
print(comparison)
image = plots.draw(comparison, plots.scores, plots.speed)
(Path(__file__).parents[1] / "docs" / "comparison.svg").write_text(image, encoding="utf-8")
