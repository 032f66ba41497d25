"""Whole pipelines learned from treebanks, beside UDPipe 1."""

import hashlib
import io
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tagger
from benchmarks.measure import Bench, Cost, isolated, measure
from benchmarks.tables import percent, row, seconds, size, speed_row, speed_table, speed_up, table

SEQUOIA = "ud-french-sequoia/fr_sequoia-ud-{}.conllu"
TURKISH = "ud-turkish-imst/tr_imst-ud-{}.conllu"
CHINESE = "ud-chinese-gsdsimp/zh_gsdsimp-ud-{}.conllu"
VIETNAMESE = "ud-vietnamese-vtb/vi_vtb-ud-{}.conllu"
UDPIPE = "UDPipe 1"

# Separate models for tags and for lemmas, as UDPipe's own released models have.
UDPIPE_TOKENIZER = "epochs=15"
UDPIPE_TAGGER = (
    "models=2;templates_1=tagger;guesser_prefixes_max_1=0;use_lemma_1=0;provide_lemma_1=0;"
    "templates_2=lemmatizer;guesser_prefixes_max_2=4;use_lemma_2=1;provide_lemma_2=1;"
    "use_xpostag_2=0;use_feats_2=0;provide_xpostag_2=0;provide_feats_2=0"
)


def treebanks(bench: Bench) -> None:
    """Words, sentences, tags, features and lemmas in five languages."""
    table(
        "Treebanks",
        "F1 on each test set, as `tagger evaluate --raw` gives it; from gold words, accuracy.",
        *("Treebank", "Trained on", "From", "Words", "Sentences", "UPOS", "Features", "Lemmas"),
    )
    for name, files, split, raw in [
        ("French Sequoia", SEQUOIA, "train", True),
        ("Turkish IMST", TURKISH, "train", False),
        ("Chinese GSDSimp", CHINESE, "dev", True),
        ("Vietnamese VTB", VIETNAMESE, "train", True),
        ("English EWT", "ud-english-ewt/en_ewt-ud-{}.conllu", "train", True),
    ]:
        model, _ = _ours(bench, bench.data / files.format(split))
        scores = _scores(model, bench.data / files.format("test"), raw)
        row(name, split, "raw text" if raw else "gold words", *scores)


def udpipe(bench: Bench) -> None:
    """Training and tagging beside UDPipe 1. Its model is kept in $UDPIPE_MODELS, if that is set."""
    train, dev, test = (bench.data / SEQUOIA.format(split) for split in ("train", "dev", "test"))
    (model, ours), (peer, theirs) = _ours(bench, train), _theirs(bench, train)
    table(
        f"Training beside {UDPIPE}",
        "From Sequoia's training file to a saved model of every column, with its tokenizer. "
        "Scores are F1 from the test set's raw text.",
        *("System", "Seconds", "Speed-up", "File MB"),
        *("Words", "Sentences", "UPOS", "Features", "Lemmas"),
    )
    for name, path, cost, scores in [
        ("tagger", model, ours, _scores(model, test, True)),
        (UDPIPE, peer, theirs, _their_scores(bench, peer, test)),
    ]:
        row(name, seconds(cost), speed_up(cost, theirs), size(path.stat().st_size), *scores)

    speed_table(
        f"Tagging beside {UDPIPE}",
        "From Sequoia's raw text to CoNLL-U with every column, by a model that has just been "
        "loaded and has tagged one sentence. Tokens are the treebank's words.",
        "Text",
    )
    everything = train, dev, test
    for case, files, copies in [
        ("dev and test", (dev, test), 1),
        ("train, dev and test", everything, 1),
        ("those, ten times over", everything, 10),
    ]:
        pace = _tagging_cost(bench, _their_tagger, peer, (dev, test), 1)
        speed_row(case, _tagging_cost(bench, _our_tagger, model, files, copies), UDPIPE, pace)


def udpipe_scores(bench: Bench) -> None:
    """Three more treebanks beside UDPipe 1, whose models are kept as for `udpipe`."""
    table(
        f"Treebanks beside {UDPIPE}",
        "F1 from each test set's raw text, after training on the same file.",
        *("Treebank", "System", "Words", "Sentences", "UPOS", "Features", "Lemmas"),
    )
    for name, files, split in [
        ("Turkish IMST", TURKISH, "train"),
        ("Chinese GSDSimp", CHINESE, "dev"),
        ("Vietnamese VTB", VIETNAMESE, "train"),
    ]:
        train, test = (bench.data / files.format(part) for part in (split, "test"))
        row(name, "tagger", *_scores(_ours(bench, train)[0], test, True))
        row(name, UDPIPE, *_their_scores(bench, _theirs(bench, train)[0], test))


@isolated
def _ours(bench: Bench, train: Path) -> tuple[Path, Cost]:
    def run(most: int | None = None) -> None:
        tagger.train(tagger.read_corpus(train, label="all")[:most], progress=False).save(path)

    path = bench.new_path()
    run(200)  # Loads the compiled code.
    return path, measure(bench, run)[0]


@isolated
def _theirs(bench: Bench, train: Path) -> tuple[Path, Cost]:
    """UDPipe takes minutes, so its model and CPU time are kept, under a digest of the recipe."""
    from ufal import udpipe

    recipe = train.read_bytes() + (UDPIPE_TOKENIZER + UDPIPE_TAGGER).encode()
    folder = Path(os.environ.get("UDPIPE_MODELS", bench.work))
    path = folder / f"{hashlib.sha256(recipe).hexdigest()[:16]}.udpipe"
    if not (record := path.with_suffix(".seconds")).exists():
        start, error = time.process_time(), udpipe.ProcessingError()
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(train.read_text("utf-8"))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.push_back(sentence)
        options = UDPIPE_TOKENIZER, UDPIPE_TAGGER, udpipe.Trainer.NONE
        data = udpipe.Trainer.train(
            "morphodita_parsito", sentences, udpipe.Sentences(), *options, error
        )
        if error.occurred():
            raise RuntimeError(error.message)
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        record.write_text(str(time.process_time() - start))
    return path, Cost(float(record.read_text()), 0)


@isolated
def _scores(model: Path, test: Path, raw: bool) -> list[str]:
    gold = tagger.read_corpus(test, label="all")
    return _cells(tagger.evaluate(tagger.load(model), gold, raw=raw))


@isolated
def _their_scores(bench: Bench, model: Path, test: Path) -> list[str]:
    output = bench.new_path().with_suffix(".conllu")
    output.write_text(_their_tagger(model)(_raw_text(bench, [test], 1)[0]), "utf-8")
    tagged, gold = (tagger.read_corpus(path, label="all") for path in (output, test))
    return _cells(tagger.evaluate(tagged, gold, raw=True))


def _cells(result: Any) -> list[str]:
    columns = map(result.columns.get, ("upos", "feats", "lemma"))
    scores = [result.word_f1, result.sentence_f1, *(x and x.score for x in columns)]
    return ["" if score is None else percent(score) for score in scores]


@isolated
def _tagging_cost(
    bench: Bench, load: Callable[[Path], Any], model: Path, files: tuple[Path, ...], copies: int
) -> Cost:
    text, words = _raw_text(bench, files, copies)
    (sentence := bench.new_path()).write_text("Les zèbres vont aux champs.", "utf-8")

    def prepare() -> tuple[Any]:
        (tag := load(model))(sentence)
        return (tag,)

    return measure(bench, lambda tag: tag(text), prepare, words)[0]


def _our_tagger(model: Path) -> Callable[[Path], bytes]:
    """What `tagger tag --output conllu` runs."""
    from tagger.cli.jobs.job import Job, Source
    from tagger.cli.jobs.stream import Stream
    from tagger.io.inputs.chunk import Reading

    job = Job((str(model),), Reading(output="conllu"))

    def tag(text: Path) -> bytes:
        stream = Stream(job, output := io.BytesIO(), print)
        stream.tag([Source(text, "text")])
        if stream.failed:
            raise RuntimeError(f"{text} was not tagged")
        return output.getvalue()

    return tag


def _their_tagger(model: Path) -> Callable[[Path], str]:
    from ufal.udpipe import Model, Pipeline

    loaded = Model.load(str(model))

    def tag(text: Path) -> str:
        pipeline = Pipeline(loaded, "tokenize", Pipeline.DEFAULT, Pipeline.NONE, "conllu")
        return pipeline.process(text.read_text("utf-8"))

    return tag


def _raw_text(bench: Bench, files: Any, copies: int) -> tuple[Path, int]:
    """A file of the treebanks' text, and its number of words."""
    corpora = [tagger.read_corpus(file) for file in files] * copies
    (path := bench.new_path()).write_text("\n\n".join(c.text.string for c in corpora), "utf-8")
    return path, sum(corpus.token_count for corpus in corpora)
