import gzip
import json
import math
import os
import select
import subprocess
import sys
import threading

import conllu
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagger
from tagger.cli.jobs import job

COMMAND = [sys.executable, "-m", "tagger", "tag"]
ROWS = [
    "Ann/NNP/B-PER Lee/NNP/I-PER likes/VBZ/O Oslo/NNP/B-LOC ././O",
    "She/PRP/O does/VBZ/O n't/RB/O like/VB/O rain/NN/O ././O",
]
TEXT = "Ann Lee likes Oslo. She doesn’t\nlike rain.\n"
SLASH = "Ann/NNP Lee/NNP likes/VBZ Oslo/NNP ./.\nShe/PRP does/VBZ n’t/RB like/VB rain/NN ./.\n"
CONLLU = """\
# sent_id = a
1\tShe\tshe\tPRON\t{}\t_\t2\tnsubj\t_\t_
2-3\tdoesn't\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
2\tdoes\tdo\tAUX\t{}\t_\t0\troot\t_\tGloss=x
3\tn't\tnot\tPART\t{}\t_\t2\tadvmod\t_\t_
3.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t2:conj\t_

"""


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_slash_keeps_the_characters_as_typed(run):
    assert run("-m pos") == SLASH


def test_several_models_add_a_tag_each(run):
    assert run("-m pos -m ner", "Ann Lee likes Oslo.") == ROWS[0] + "\n"
    rows = ROWS[0].replace(" ", "\n").replace("/", "\t")
    assert run("-m pos -m ner --output tsv", "Ann Lee likes Oslo.") == rows + "\n\n"


@pytest.mark.parametrize("output", ["slash", "tsv", "conllu", "jsonl"])
@pytest.mark.parametrize("input", ["text", "lines", "tokens", "columns", "conllu", "records"])
def test_empty_input_gives_empty_output(run, input, output):
    assert run(f"-m pos -m ner --input {input} --output {output}", "") == ""


def test_blank_lines_keep_their_places(run):
    assert run("-m pos --input tokens", "\nAnn\n\n\nrain") == "\nAnn/NNP\n\n\nrain/NN\n"
    found = records(run("-m ner --input lines --output jsonl --nbest 2", "\nAnn\n\n"))
    assert [record["text"] for record in found] == ["", "Ann", ""]


def test_jsonl_offsets_count_the_characters_of_the_file(run, folder):
    text = "😀\r\n\r\nAnn\u2028Lee likes Oslo."
    first, second = records(run("-m pos -m ner --output jsonl", text.encode()))
    for piece in first["tokens"] + second["tokens"] + second["entities"]:
        assert text[piece["start"] : piece["end"]] == piece["text"]
    assert [(x["text"], x["label"]) for x in second["entities"]] == [
        ("Ann\u2028Lee", "PER"),
        ("Oslo", "LOC"),
    ]
    sentence = tagger.load(folder / "ner").tag_text(text)[1]
    assert [entity._asdict() for entity in sentence.entities] == second["entities"]


def test_conllu_from_text(run):
    first, second = conllu.parse(run("-m pos -m ner --output conllu"))
    assert second.metadata == {"sent_id": "2", "text": "She doesn’t like rain."}
    assert first[3]["xpos"] == "NNP"
    assert first[3]["misc"] == {"NER": "B-LOC", "SpaceAfter": "No", "TokenRange": "14:18"}


def test_conllu_changes_only_in_the_model_s_column(run, tmp_path):
    path = tmp_path / "a.conllu.gz"
    path.write_bytes(gzip.compress(CONLLU.format("_", "old", "_").encode()))
    assert run("-m pos", "", path) == CONLLU.format("PRP", "VBZ", "RB")
    entities = run("-m ner", "", path)
    assert "\tGloss=x|NER=O\n" in entities
    assert run("-m ner --input conllu", entities) == entities


@pytest.mark.filterwarnings("ignore:sentences whose")
@pytest.mark.parametrize("output", ["slash", "tsv", "conllu"])
@given(words=st.lists(st.text('a1/\\"#_,|é␠␛ \t\n\xa0\u2028', max_size=4), max_size=5))
def test_what_is_written_reads_back(run, folder, output, words):
    # The reader takes a cell of several lines that holds a delimiter for an unclosed quote.
    words = [word for word in words if not ("\n" in word and {",", "\t"} & set(word))]
    words = ["Ann", "Lee", *(f"a{word}b" for word in words), "rain"]
    table = "Word,Tag\n" + "".join('"{}",X\n'.format(word.replace('"', '""')) for word in words)
    (folder / "out").write_bytes(run(f"-m pos --input columns --output {output}", table).encode())
    label = "xpos" if output == "conllu" else None
    assert [word for word, _ in tagger.read_corpus(folder / "out", label=label)[0]] == words


@pytest.mark.parametrize("input", ["text", "lines", "tokens", "columns", "conllu"])
@given(data=st.binary() | st.text('a1#_,."\t\r\n ').map(str.encode))
def test_any_bytes_give_a_result_or_a_message(run, input, data):
    output = run(f"-m ner --input {input} --output jsonl", data, status=None)
    assert "Error: " in output or all("tokens" in record for record in records(output))


def test_confidence_nbest_and_explain_are_the_model_s(run, folder):
    model, words = tagger.load(folder / "pos"), ["Bob", "sings"]
    options = "-m pos --confidence --nbest 3 --explain"
    (record,) = records(run(f"{options} --output jsonl", "Bob sings"))
    assert [(x["tags"], x["log_probability"]) for x in record["nbest"]] == model.nbest(words, 3)
    for i, (token, marginals) in enumerate(
        zip(record["tokens"], model.marginals(words), strict=True)
    ):
        assert token["confidence"] == pytest.approx(marginals[token["tag"]], abs=1e-5)
        assert token["explanation"]["features"] == list(map(list, model.explain(words, i)[:10]))

    lines = run(options, "Bob sings").splitlines()
    assert sum(math.exp(float(line.split("\t")[1])) for line in lines[:3]) <= 1
    assert [line.split()[0] for line in lines[3:5]] == words
    (sentence,) = conllu.parse(run(f"{options} --output conllu", "Bob sings"))
    assert {"nbest_3", "explain_2"} < set(sentence.metadata)
    assert sentence[0]["misc"]["Confidence"] == f"{record['tokens'][0]['confidence']:.3f}"
    assert run(f"{options} --output tsv", "Bob sings").count("\n# ") == 4


def test_greedy(run):
    assert run("-m pos --greedy") == SLASH
    assert "--greedy" in run("-m pos --greedy --nbest 2", status=2)


@pytest.mark.parametrize("flag", ["--confidence", "--nbest 2"])
def test_a_kind_without_probabilities_says_so(run, flag):
    assert "no probabilities" in run(f"-m svm {flag}", status=1)


def test_a_model_with_feature_columns(run, folder):
    assert "--input columns" in run("-m chunk", status=1)
    with pytest.raises(tagger.TaggerError, match="feature column"):
        tagger.load(folder / "chunk").tag_text(TEXT)
    table = "Ann NNP\nLee NNP\nlikes VBZ\n"
    assert run("-m chunk --input columns", table) == "Ann/B-PER Lee/I-PER likes/O\n"
    table = "Ann ann NNP\nLee lee NNP\nlikes like VBZ\n"
    expected = run("-m chunk --input columns --confidence", "Ann NNP\nLee NNP\nlikes VBZ\n")
    assert run("-m chunk --input columns --confidence", table) == expected
    assert "column" in run("-m chunk --input columns", "Ann\nLee\n", status=1)


def test_two_models_cannot_share_a_conllu_column(run):
    assert "xpos" in run("-m pos -m svm --output conllu", status=1)


def test_one_bad_file_does_not_stop_the_rest(run, tmp_path):
    (tmp_path / "bad.txt").write_bytes(b"caf\xe9")
    (tmp_path / "good.md").write_bytes(TEXT.encode())
    output = run("-m pos", "", tmp_path / "missing.txt", tmp_path, status=1)
    assert all(part in output for part in ("missing.txt", "bad.txt, line 1", SLASH))


@pytest.mark.parametrize(
    "options", ["--output conllu", "--output vertical", "--input lines --output jsonl"]
)
def test_jobs_change_nothing(run, monkeypatch, options):
    monkeypatch.setattr(job, "CHUNK_CHARACTERS", 7_000)
    text = "".join(f"{TEXT}Item {n} is here. " for n in range(1_000))
    assert run(f"-m pos -m ner {options} --jobs 2", text) == run(f"-m pos -m ner {options}", text)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_is_tagged_file_by_file(run, tmp_path, jobs):
    source, out = tmp_path / "in", tmp_path / "out"
    (source / "sub").mkdir(parents=True)
    out.mkdir()
    (source / "a.txt").write_bytes(TEXT.encode())
    (source / "sub/a.txt.gz").write_bytes(gzip.compress(TEXT.encode()))
    (source / "bad.txt").write_bytes(b"caf\xe9")
    (out / "bad.txt").write_bytes(b"earlier")
    assert "bad.txt" in run(f"-m pos -j {jobs} --output-dir", "", out, source, status=1)
    written = {x.relative_to(out).as_posix(): x.read_bytes().decode() for x in out.rglob("*.*")}
    assert written == {"a.txt": SLASH, "sub/a.txt": SLASH, "bad.txt": "earlier"}


def test_no_input_is_overwritten(run, folder, tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("rain")
    (tmp_path / "link").symlink_to(tmp_path)
    assert "input" in run("-m pos --output-dir", "", tmp_path / "link", path, status=1)
    twins = path, tmp_path / "link/a.txt"
    assert "both" in run("-m pos --output-dir", "", tmp_path / "out", *twins, status=1)
    with path.open("ab") as output:
        command = [*COMMAND, "-m", folder / "pos", path]
        assert subprocess.run(command, stdout=output, stderr=subprocess.PIPE).returncode == 1
    assert path.read_text() == "rain"


def test_a_cluster_finishes_although_a_worker_is_killed(run, tmp_path):
    distributed = pytest.importorskip("distributed")
    source, out = tmp_path / "in", tmp_path / "out"
    source.mkdir()
    for n in range(6):
        (source / f"{n}.txt").write_bytes(TEXT.encode() * 10_000)
    killed, over = [], threading.Event()

    def kill_a_writer(workers):
        while not killed and not over.wait(0.005):
            for worker in workers:
                if any(file.path.endswith(".part") for file in worker.open_files()):
                    worker.kill()
                    killed.append(worker)
                    break

    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
        killer = threading.Thread(target=kill_a_writer, args=[workers])
        killer.start()
        try:
            run(f"-m pos --scheduler {cluster.scheduler_address} --output-dir", "", out, source)
        finally:
            over.set()
            killer.join()
    assert killed
    assert [path.read_bytes() == SLASH.encode() * 10_000 for path in out.iterdir()] == [True] * 6


def answer(descriptor):
    assert select.select([descriptor], [], [], 120)[0], "no answer came"
    return os.read(descriptor, 1 << 16).decode()


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_pipe_is_answered_line_by_line_and_may_close(folder, jobs):
    command = [*COMMAND, "-m", folder / "pos", "--input", "lines", "--jobs", jobs]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        for _ in range(3):
            process.stdin.write(b"Ann\n")
            assert answer(process.stdout.fileno()) == "Ann/NNP\n"
        process.stdout.close()
        process.stdin.write(b"Ann\n")
        process.stdin.close()
        assert process.stderr.read() == b""


def test_a_terminal_is_answered_at_once_in_colour(folder, monkeypatch):
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    monkeypatch.delenv("NO_COLOR", raising=False)
    ours, theirs = pty.openpty()
    settings = termios.tcgetattr(theirs)
    settings[3] &= ~termios.ECHO
    termios.tcsetattr(theirs, termios.TCSANOW, settings)
    command = [*COMMAND, "-m", folder / "pos", "-m", folder / "ner"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs) as process:
        os.write(ours, b"Ann Lee likes Oslo. \x1b[2J\n")
        shown = ""
        while "2J" not in shown:
            shown += answer(ours)
        os.write(ours, b"\x04")
    os.close(ours)
    os.close(theirs)
    assert shown.startswith("\x1b[1;36mAnn/NNP/B-PER Lee/NNP/I-PER\x1b[0m likes/VBZ/O")
    assert "\\x1b/" in shown
    assert process.returncode == 0
