"""The manual's examples run: each page's blocks in order, in an empty folder."""

import os
import re
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^( *)```(python|sh)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
INSTALLS = re.compile(r"scripts/(quickstart|test)\b|\bpip3? install\b|\bcorpora fetch\b")
NLTK_CORPUS = re.compile(r"\b(treebank|brown|masc|conll200[02]|nltk\.corpus|tagset)\b")


def examples(page: str) -> list[tuple[str, str]]:
    """Each block's language and code, padded so that errors give the page's line numbers."""
    return [
        (block[2], "\n" * page.count("\n", 0, block.start(3)) + textwrap.dedent(block[3]))
        for block in BLOCK.finditer(page)
    ]


def run(blocks: list[tuple[str, str]], name: str, folder: Path) -> subprocess.CompletedProcess:
    """Run the blocks as one program, so that Python names and files carry over between them."""
    program = ["import subprocess as _subprocess"]
    for language, code in blocks:
        if language == "python":
            program.append(f"exec(compile({code!r}, {name!r}, 'exec'))")
        else:
            command = ["bash", "-e", "-o", "pipefail", "-c", code, name]
            program.append(f"if _subprocess.call({command!r}): raise SystemExit({code.strip()!r})")
    return subprocess.run(
        [sys.executable, "-c", "\n".join(program)],
        cwd=folder,
        env=os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )


PAGES = {
    path.relative_to(ROOT).as_posix(): blocks
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if (blocks := examples(path.read_text(encoding="utf-8")))
}


@pytest.mark.parametrize("name", PAGES)
def test_the_examples_of_a_page_run(name, tmp_path, request):
    code = "".join(code for _, code in PAGES[name])
    assert not INSTALLS.search(code), "fence a block that installs or downloads as `console`"
    if NLTK_CORPUS.search(code):
        request.getfixturevalue("shared")
    result = run(PAGES[name], name, tmp_path)
    assert result.returncode == 0, result.stderr


def test_blocks_share_names_and_files_and_a_failure_ends_the_page(tmp_path):
    page = textwrap.dedent("""\
        ```python
        word = "time"
        ```
        ```console
        exit 1
        ```
        - In a list:
          ```sh
          echo flies > verb
          ```
        ```python
        print(word, open("verb").read().strip())
        ```
        ```sh
        false | cat
        echo unreached
        ```
        """)
    result = run(examples(page), "page.md", tmp_path)
    assert (result.returncode, result.stdout) == (1, "time flies\n")
