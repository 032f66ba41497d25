"""A frozen encoder, here a tiny random BERT, gives each word features of its whole sentence."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from click.testing import CliRunner

import tagger
from tagger import TaggerError
from tagger.cli import main
from tagger.features import encoder as encoder_module
from tagger.features.transformer import Transformer

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "(", "yes", "no", "a", "b", "##a", "##b"]


def make_sentences(count, seed):
    """The last word's tag follows from the first word, which is far outside the window."""
    random = np.random.default_rng(seed)
    for first in random.choice(["yes", "no"], count).tolist():
        middle = random.choice(["a", "b", "ab"], random.integers(3, 6)).tolist()
        yield [(first, "X"), *((word, "X") for word in middle), ("(", first.upper())]


TRAIN, TEST = list(make_sentences(200, 0)), list(make_sentences(60, 1))
WORDS = [[word for word, _ in sentence] for sentence in TEST]


def last_right(model):
    return np.mean(
        [ours[-1] == true[-1] for ours, true in zip(model.tag_sents(WORDS), TEST, strict=True)]
    )


def save_bert(folder, seed=0):
    torch.manual_seed(seed)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "max_position_embeddings": 34}
    config = transformers.BertConfig(
        vocab_size=len(VOCABULARY),
        num_hidden_layers=4,
        num_attention_heads=4,
        initializer_range=0.08,
        **sizes,
    )
    transformers.BertModel(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY))
    return folder


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module")
def crf(bert):
    return tagger.train(TRAIN, "crf", encoder=bert)


@pytest.fixture
def encoded(monkeypatch):
    """The sentences that go through a newly loaded transformer."""
    seen, encode = [], Transformer._encode
    encoder_module._load.cache_clear()
    monkeypatch.setattr("tagger.features.transformer._RECENT_WORDS", 20)
    monkeypatch.setattr(
        Transformer, "_encode", lambda self, new: seen.extend(new) or encode(self, new)
    )
    return seen


@pytest.mark.parametrize("kind", ["window", "memm", "crf"])
def test_every_call_sees_the_whole_sentence(bert, kind, tmp_path):
    assert last_right(tagger.train(TRAIN, kind)) < 0.7
    tagger.train(TRAIN, kind, encoder=bert).save(tmp_path / "m.tagger")
    model = pickle.loads(pickle.dumps(tagger.load(tmp_path / "m.tagger")))
    assert last_right(model) > 0.9
    words = ["no", "a", "b", "a", "b", "("]
    assert model.tag(words)[-1] == model.tag(words, greedy=True)[-1] == ("(", "NO")
    assert model.tag(words, fixed={5: "YES"})[-1] == ("(", "YES")
    assert model.tag_text(" ".join(words))[0].tokens[-1].tag == "NO"
    assert model.marginals(words)[-1]["NO"] > 0.5
    (best, log_p), (_, rival_log_p) = model.nbest(words, 2)
    explanation = model.explain(words, -1)
    assert (best[-1], explanation[0][0]) == ("NO", "encoder[0]")
    assert sum(weight for _, weight in explanation) == pytest.approx(log_p - rival_log_p, abs=0.01)
    assert model.tag_sents([[], ["\u200b", "\udce9"]])[0] == []
    assert model.trellis(words).best[-1] == "NO"
    assert kind != "memm" or model.local(words, 5, "X")["NO"] > 0.5
    assert tagger.evaluate(model, TEST).accuracy > 0.98
    assert last_right(tagger.train(TRAIN[:5], init=model)) > 0.9


def test_a_word_s_vector_is_the_mean_of_its_pieces_in_three_layers(bert):
    ids = [VOCABULARY.index(piece) for piece in ["[CLS]", "yes", "a", "##b", "(", "[SEP]"]]
    network = transformers.BertModel.from_pretrained(bert)
    layers = network(torch.tensor([ids]), output_hidden_states=True).hidden_states
    states = torch.cat(layers[2:], 2)[0].detach().numpy()
    found, _ = encoder_module.find_transformer(bert).vectors([["yes", "ab", "-LRB-"], ["b"] * 9])
    np.testing.assert_allclose(found, [states[1], states[2:4].mean(axis=0), states[4]], atol=0.1)


def test_a_sentence_longer_than_the_window_is_read_to_its_end(bert, crf):
    words = ["a", "ab"] * 100
    ending = [[*words, last] for last in ("yes", "no")]
    yes, no = encoder_module.find_transformer(bert).vectors([*ending, ["a", "b" * 90]])[:2]
    assert yes.any(axis=1).all() and np.abs(yes[-1] - no[-1]).max() > 1
    np.testing.assert_allclose(yes[:150], no[:150], atol=0.1)
    assert len(crf.tag(words)) == len(words)


def test_training_and_comparing_encode_each_sentence_once(bert, encoded):
    tagger.train(TRAIN, "crf", encoder=bert, dev=TEST)
    assert len(encoded) == len(set(encoded)) == len(set(map(tuple, TRAIN + TEST)))
    encoded.clear()
    result = tagger.compare(TRAIN, kinds="hmm,window,crf", folds=2, encoder=bert)
    assert 100 < len(encoded) == len(set(encoded))
    scores = {each.kind: each.score for each in result.results}
    assert min(scores["window"], scores["crf"]) > scores["hmm"] + 0.03


def test_an_audit_encodes_each_sentence_once(bert, encoded):
    wrong = [("yes", "X"), *[("a", "X")] * 4, ("(", "NO")]
    suspects = tagger.audit([wrong, *TRAIN], folds=3, encoder=bert)
    assert suspects[0]["sentence"] == 0 and 100 < len(encoded) == len(set(encoded))


def test_a_small_model_from_the_hub_helps_a_small_corpus():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    try:
        encoder_module.download(name)
    except TaggerError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    sentences = list(tagger.read_corpus("sample"))
    train, test = sentences[:20], sentences[20:70]
    model = tagger.train(train, "crf", encoder=name)
    assert model.accuracy(test) > tagger.train(train, "crf").accuracy(test) + 0.03
    assert re.fullmatch("[0-9a-f]{40}", model.encoder.revision)


def test_the_command_line(bert, tmp_path):
    corpus, model = tmp_path / "train.tsv", str(tmp_path / "m.tagger")
    corpus.write_text("".join("".join(f"{w}\t{t}\n" for w, t in s) + "\n" for s in TRAIN))
    runner = CliRunner()
    trained = runner.invoke(main, ["train", str(corpus), "--encoder", str(bert), "-o", model])
    assert trained.exit_code == 0, trained.output
    tagged = runner.invoke(main, ["tag", "-m", model, "--input", "tokens"], "no a b a b (\n")
    assert tagged.stdout.endswith("(/NO\n")
    assert f"{bert.name}" in runner.invoke(main, ["inspect", model]).stdout


def test_a_model_finds_its_own_encoder_or_says_what_is_missing(tmp_path, monkeypatch):
    folder = save_bert(tmp_path / "mine")
    model = tagger.train(TRAIN[:20], encoder=folder)
    model.save(tmp_path / "m.tagger")
    shutil.move(folder, tmp_path / "elsewhere" / "mine")
    with pytest.raises(TaggerError, match=r"needs the encoder that was in .*mine"):
        tagger.load(tmp_path / "m.tagger")
    save_bert(folder, seed=1)
    with pytest.raises(TaggerError, match="with the weights that it had then"):
        tagger.load(tmp_path / "m.tagger")
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert tagger.load(tmp_path / "m.tagger").tag(WORDS[0]) == model.tag(WORDS[0])


def test_a_model_names_the_hub_s_revision(bert, tmp_path, monkeypatch):
    asked, revision = [], "ab12" * 10
    snapshot = shutil.copytree(bert, tmp_path / revision)

    def snapshot_download(name, revision, **options):
        asked.append(revision)
        if not snapshot.exists():
            raise OSError("no connection")
        return snapshot

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
    tagger.train(TRAIN[:20], encoder="someone/bert").save(tmp_path / "m.tagger")
    assert set(asked) == {None, revision}
    shutil.rmtree(snapshot)
    encoder_module.download.cache_clear()
    with pytest.raises(TaggerError, match=f"hf download someone/bert --revision {revision}"):
        tagger.load(tmp_path / "m.tagger")


def test_without_the_extra_only_an_encoder_s_model_is_refused(crf, tmp_path):
    crf.save(tmp_path / "m.tagger")
    program = """if True:
        import sys
        sys.modules["torch"] = sys.modules["transformers"] = None
        import tagger
        print(tagger.load().tag(["Fine"]))
        tagger.load(sys.argv[1])
    """
    command = [sys.executable, "-c", program, tmp_path / "m.tagger"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "Fine" in result.stdout and 'pip install ".[encoder]"' in result.stderr


@pytest.mark.parametrize("fault", ["own code", "pickle", "no vocabulary", "more layers"])
def test_a_folder_that_cannot_be_trusted_is_refused(bert, tmp_path, fault):
    folder = shutil.copytree(bert, tmp_path / "bert")
    config = json.loads((folder / "config.json").read_text())
    if fault == "own code":
        (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.A", "AutoModel": "own.B"}}
    if fault == "pickle":
        torch.save(
            transformers.BertModel.from_pretrained(bert).state_dict(), folder / "pytorch_model.bin"
        )
        (folder / "model.safetensors").unlink()
    if fault == "no vocabulary":
        (folder / "vocab.txt").unlink()
    config["num_hidden_layers"] += fault == "more layers"
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(TaggerError, match=r"cannot use .* as an encoder"):
        tagger.train(TRAIN, encoder=folder)
    assert not (tmp_path / "ran").exists()


def test_bad_arguments(bert, crf, tmp_path):
    for arguments, message in [
        ({"kind": "hmm", "encoder": bert}, "encoder"),
        ({"encoder": tmp_path / "absent"}, "no encoder at"),
        ({"encoder": 7}, "must be a folder"),
        ({"encoder": bert, "init": tagger.train(TRAIN)}, "keeps the old model's encoder"),
    ]:
        with pytest.raises(TaggerError, match=message):
            tagger.train(TRAIN, **arguments)


def test_a_file_whose_encoder_disagrees_with_its_weights_is_refused(crf, tmp_path):
    featurizer = crf.model.featurizer
    encoder = featurizer.encoder
    for other in None, replace(encoder, mean=encoder.mean[1:], deviation=encoder.deviation[1:]):
        model = replace(crf.model, featurizer=replace(featurizer, encoder=other))
        (tmp_path / "m.tagger").write_bytes(
            tagger.models.file.to_bytes(replace(crf.pipeline, model=model))
        )
        with pytest.raises(TaggerError, match="altered"):
            tagger.load(tmp_path / "m.tagger")
