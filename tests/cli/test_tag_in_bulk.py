"""Records in, and the outputs that say which record or file a sentence came from."""

import csv
import io
import json
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import conllu
import psutil
import pytest

import tagger
from tagger.cli.jobs import job

TEXTS = {"007": "Ann Lee likes Oslo.\nShe does.", "=1+1": "", "-3": "Oslo likes <rain> & Ann Lee"}


@pytest.fixture(params=["csv", "tsv", "jsonl"])
def rows(request, tmp_path):
    path = tmp_path / f"rows.{request.param}"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        if request.param == "jsonl":
            file.writelines(json.dumps({"id": x, "text": y}) + "\n" for x, y in TEXTS.items())
        else:
            dialect = "excel" if request.param == "csv" else "excel-tab"
            csv.writer(file, dialect).writerows([("id", "text"), *TEXTS.items()])
    return path


def test_each_record_gets_a_line_with_what_tag_text_gives(run, folder, rows):
    model = tagger.load(folder / "ner")
    lines = list(map(json.loads, run("-m ner", "", rows).splitlines()))
    assert {line["id"]: line["text"] for line in lines} == TEXTS
    for line in lines:
        sentences = [sentence.to_dict() for sentence in model.tag_text(line["text"])]
        assert list(line) == ["id", "text", "tokens", "entities"]
        for key in "tokens", "entities":
            assert line[key] == [item for sentence in sentences for item in sentence[key]]


def test_entities_are_rows_that_a_spreadsheet_shows_as_text(run, tmp_path):
    ids = ["007", "=1+1", "-3", "+1.5e3", "@me", "-a", " =x", "a\rb"]
    text = "".join(json.dumps({"id": key, "text": "She likes Oslo."}) + "\n" for key in ids)
    run("-m ner --input records --output entities -o", text, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        found = list(csv.DictReader(file))
    safe = ["007", "'=1+1", "-3", "+1.5e3", "'@me", "'-a", "' =x", "a\rb"]
    assert [row.pop("id") for row in found] == safe
    assert 0 < float(found[0].pop("confidence")) <= 1
    assert found[0] == {"start": "10", "end": "14", "text": "Oslo", "label": "LOC"}


def test_the_entities_of_running_text_name_their_files(run, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("She likes Oslo.")
    found = csv.DictReader(io.StringIO(run("-m ner --output entities", "", tmp_path)))
    assert [row["id"] for row in found] == [str(tmp_path / name) for name in "ab"]
    assert "en-ner" in run("-m pos --output entities", status=1)


def test_vertical_is_xml(run, rows):
    texts = ElementTree.fromstring(f"<all>{run('-m pos --output vertical', '', rows)}</all>")
    assert [text.get("id") for text in texts] == list(TEXTS)
    assert [len(text.findall("p/s")) for text in texts] == [2, 0, 1]
    words = [line.split("\t")[0] for line in texts[2].findtext("p/s").strip().split("\n")]
    assert words == ["Oslo", "likes", "<", "rain", ">", "&", "Ann", "Lee"]


@pytest.mark.parametrize("input", ["text", "lines"])
def test_a_file_s_paragraphs_survive_its_chunks(run, monkeypatch, input):
    text = "Ann Lee likes Oslo.\nShe does.\r\n\r\n" * 1_000
    monkeypatch.setattr(job, "CHUNK_CHARACTERS", 7_000)
    whole = ElementTree.fromstring(run(f"-m pos --input {input} --output vertical", text))
    sizes = [len(paragraph) for paragraph in whole]
    assert sum(sizes) == 2_000
    assert input == "lines" or sizes == [2] * 1_000


def test_vertical_input_keeps_its_markup(run, tmp_path):
    lines = ['<text id="a" year="1999">', "<s>", "Ann{}", '<hi rend="bold">', "Lee{}", "</hi>"]
    text = "\n".join([*lines, "likes{}", "<g/>", ".{}", "</s>", "</text>", ""])
    (tmp_path / "a.vrt").write_text(text.format(*[""] * 4))
    tagged = text.format("\tNNP", "\tNNP", "\tVBZ", "\t.")
    assert run("-m pos --output vertical", "", tmp_path / "a.vrt") == tagged


def test_conllu_names_each_record(run, rows):
    sentences = conllu.parse(run("-m pos --output conllu", "", rows))
    assert [x.metadata.get("newdoc id") for x in sentences] == ["007", None, "-3"]
    assert sentences[2][0]["misc"]["TokenRange"] == "0:4"


def test_several_files_share_no_sentence_id(run, tmp_path):
    first = run("-m pos --output conllu")
    for name in "a.conllu", "c.conllu":
        (tmp_path / name).write_text(first)
    (tmp_path / "b.txt").write_text("She does.")
    sentences = conllu.parse(run("-m pos --output conllu", "", tmp_path))
    assert len({sentence.metadata["sent_id"] for sentence in sentences}) == len(sentences) == 5
    names = [x.metadata["newdoc id"] for x in sentences if "newdoc id" in x.metadata]
    assert names == sorted(map(str, tmp_path.iterdir()))


def test_notes_replace_those_of_an_earlier_run(run):
    once = run("-m pos --output conllu --nbest 3 --explain")
    assert run("-m pos --input conllu --nbest 3 --explain", once) == once
    assert "nbest_3" not in run("-m pos --input conllu --nbest 2", once)


@pytest.mark.parametrize("options", ["", "--jobs 2"])
def test_a_bad_record_is_named_and_the_rest_are_done(run, tmp_path, options):
    lines = ['{"text": "Ann"}', "{oops", json.dumps({"text": "a" * 200_000}), '{"text": "Lee"}']
    output = run(f"-m pos --input records {options} -o", "\n".join(lines), tmp_path / "o", status=1)
    assert "line 2" in output
    assert "line 3" in output
    assert [json.loads(x)["id"] for x in (tmp_path / "o").read_text().splitlines()] == [0, 3]


@pytest.mark.parametrize(
    "text",
    [
        '{"text": "caf\\u00e9"}\n',
        '[\n {\n  "body": "Hello."\n }\n]',
        "id,text\n1,It broke.\n",
        ",user,text\r\n0,ann,It broke.\r\n",
        "# sent_id = 1\n1\tHi" + "\t_" * 8 + "\n",
    ],
)
def test_data_is_not_tagged_as_prose_in_silence(run, text):
    assert "--input" in run("-m pos", text, status=1)
    assert run("-m pos --input text", text)


def test_a_table_of_texts_is_not_tagged_by_its_first_column(run, tmp_path):
    (tmp_path / "a.csv").write_text("who,day,remark\nbo,2021-03-04,She likes rain.\n")
    assert "--text-column" in run("-m pos", "", tmp_path / "a.csv", status=1)
    line = json.loads(run("-m pos --text-column remark --id-column who", "", tmp_path / "a.csv"))
    assert (line["id"], line["text"]) == ("bo", "She likes rain.")


def test_an_output_file(run, folder, tmp_path):
    assert run("-m pos -o -") == run("-m pos --output-dir -") == run("-m pos")
    assert not (folder / "-").exists()
    assert "--output jsonl" in run("-m pos -o jsonl", status=2)
    out = tmp_path / "out.conllu"
    run("-m pos -o", "She does.", out)
    expected = run("-m pos --output conllu", "She does.")
    assert out.read_text() == expected
    run("-m pos -o", "", out, tmp_path / "missing", status=1)
    assert "input" in run("-m pos -o", "", out, out, status=1)
    assert out.read_text() == expected


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_workers_end_with_their_parent(folder, tmp_path, number):
    source, out = tmp_path / "in", tmp_path / "out"
    source.mkdir()
    for n in range(4):
        (source / str(n)).write_text("Ann Lee likes Oslo. " * 500_000)
    command = [sys.executable, "-m", "tagger", "tag", "-m", folder / "pos", source, "-j", "2"]
    with subprocess.Popen(
        [*command, "--output-dir", out],
        stderr=subprocess.PIPE,
        # A shell's background jobs, and so their children, start out deaf to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        while parent.poll() is None and not any(out.glob(".*.part")):
            time.sleep(0.01)
        workers = psutil.Process(parent.pid).children()
        parent.send_signal(number)
        assert b"Traceback" not in parent.communicate(timeout=60)[1]  # Workers hold this pipe too.
    assert len(workers) == 2
    assert parent.returncode != 0
    assert len(list(out.glob("[0-9]"))) < 4
    assert number == signal.SIGKILL or not any(out.glob(".*"))


def test_a_cluster_of_one_thread_does_the_work(run, tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "a.txt").write_text("rain")
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, worker_dashboard_address="127.0.0.1:0", **addresses
    ) as cluster:
        options = f"-m pos --scheduler {cluster.scheduler_address} --output-dir"
        run(options, "", tmp_path / "out", tmp_path / "a.txt")
        assert cluster.scheduler.n_tasks == 1
    assert (tmp_path / "out/a.txt").read_text() == "rain/NN\n"
