import html
import json
import os
import re
import shutil
import subprocess

import pytest

import tagger
from tagger.evaluation.report import write_report

SCRIPT = "<script>document.title='run'</script>"
IMAGE = "<img/src=x/onerror=document.title='run'>"

# Works the page's controls in a frame of an exact width, and writes down what it sees.
DRIVER = """<iframe src="report.html" width="%d" height="800"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document;
  const visible = (query) => [...page.querySelectorAll(query)].filter((e) => e.offsetHeight > 0);
  const enter = (id, value) => {
    page.getElementById(id).value = value;
    page.getElementById(id).dispatchEvent(new Event("input"));
    return visible("article").length;
  };
  const seen = {
    title: page.title,
    headline: page.querySelector("h1").innerText,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    foreign: page.querySelectorAll("img, link, [src], main script").length,
    labels: visible(".labels tbody th").map((cell) => cell.innerText),
    marked: visible("article mark").map((mark) => mark.innerText),
    plots: [...page.querySelectorAll("figure svg")].map((svg) => svg.textContent),
    sentences: visible("article").length,
    withWord: enter("search", "ZEBRA"),
    cleared: enter("search", ""),
    bestWrong: enter("wrong", "0"),
  };
  page.querySelectorAll(".tabs input")[1].click();
  seen.heat = visible(".heat td").map((cell) => Number(cell.innerText)).reduce((a, b) => a + b);
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Opens report.html in `tmp_path` at a width, and returns what the driver saw."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on the PATH")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync allow-file-access-from-files dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"

    def run(width):
        driver = tmp_path / "driver.html"
        driver.write_text(DRIVER % width)
        command = [chromium, *(f"--{flag}" for flag in flags.split())]
        command += [f"--user-data-dir={tmp_path / 'profile'}", driver.as_uri()]
        page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
        return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", page.stdout, re.S)[1]))

    return run


@pytest.mark.parametrize(("width", "prefix"), [(1280, ""), (360, "B-")])
def test_the_page_works_in_a_browser_and_text_stays_text(tmp_path, browse, width, prefix):
    def tagging(*labels):
        words = [IMAGE, "zebra", "x" * 500]
        pairs = zip(words, labels, strict=True)
        return [[("the", prefix + "A"), (word, prefix + label)] for word, label in pairs]

    outputs = {"$a$ <b>": tagging(SCRIPT, "A", "A"), "other": tagging("A", "B", SCRIPT)}
    outputs["third"] = tagging("B", "A", "A")
    gold = tagging(SCRIPT, "A", "B")
    comparison = tagger.compare([], gold, [], predicted=outputs)
    write_report(comparison, tmp_path / "report.html", f"tagger compare {SCRIPT}")

    seen = browse(width)
    assert seen["title"] == seen["headline"] == comparison.finding
    assert (seen["overflow"], seen["foreign"]) == (0, 0)
    assert SCRIPT in seen["labels"] and IMAGE in seen["marked"] and "$a$ <b>" in seen["plots"][0]
    assert [seen[key] for key in ("sentences", "withWord", "cleared", "bestWrong")] == [3, 1, 3, 1]
    assert seen["heat"] == 2  # The mistakes of the second best.


def test_the_page_has_every_plot_and_says_how_it_was_made(sample, tmp_path):
    comparison = tagger.compare(sample, kinds=["baseline", "hmm"], curve=True)
    write_report(comparison, tmp_path / "report.html", "tagger compare sample --curve")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 5
    for fact in "tagger compare sample --curve", "every tenth sentence", "order=2":
        assert fact in page


def test_one_flawless_tagger_has_a_page_too(tagged, tmp_path):
    write_report(tagger.evaluate(tagged("DT NN"), tagged("DT NN")), tmp_path / "report.html")
    assert "There are no mistakes" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_page_for_brown_is_small(shared, tmp_path):
    brown = tagger.read_corpus("brown")
    assert len(brown.labels) == 472
    write_report(tagger.compare(brown, kinds=["baseline", "hmm"]), tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 5e6
