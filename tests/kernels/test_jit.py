"""The cache of compiled code may be damaged or unwritable: that costs only a compilation."""

import importlib.util
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import llvmlite.binding
import numba
import numpy as np
import pytest

from tagger.kernels import jit as compiled

SOURCE = "from tagger.kernels.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Defines a kernel as a new process would, with nothing but the disk to remember it by."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "doubling.py").write_text(SOURCE)

    def define():
        spec = importlib.util.spec_from_file_location("doubling", tmp_path / "doubling.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "doubling", module)
        spec.loader.exec_module(module)
        return module.double

    return define


def was_cached(double):
    assert double(21) == 42
    return bool(double.stats.cache_hits)


def test_a_kernel_is_compiled_once(fresh_kernel):
    assert [was_cached(fresh_kernel()), was_cached(fresh_kernel())] == [False, True]


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("keep", [0, 0.5])
def test_a_damaged_cache_is_rebuilt(fresh_kernel, tmp_path, files, keep):
    was_cached(fresh_kernel())
    (path,) = tmp_path.rglob(files)
    path.write_bytes(path.read_bytes()[: int(keep * path.stat().st_size)])
    assert [was_cached(fresh_kernel()), was_cached(fresh_kernel())] == [False, True]


def test_an_edit_to_another_module_is_noticed(fresh_kernel, monkeypatch):
    was_cached(fresh_kernel())
    monkeypatch.setattr("tagger.kernels.jit._source_stamp", lambda: (0,))
    assert not was_cached(fresh_kernel())


def test_no_folder_can_hold_the_cache(fresh_kernel, tmp_path, monkeypatch, caplog):
    compiled._announce.cache_clear()
    caplog.set_level("INFO", "tagger")
    blocked = tmp_path / "__pycache__"
    blocked.write_text("a file, so that not even root can make the folder")
    monkeypatch.setenv("HOME", str(blocked))
    monkeypatch.setenv("XDG_CACHE_HOME", str(blocked))
    assert [was_cached(fresh_kernel()), was_cached(fresh_kernel())] == [False, False]
    (notice,) = caplog.messages
    assert "every run" in notice
    assert "NUMBA_CACHE_DIR" in notice


@pytest.mark.parametrize("cached", [False, True])
def test_ctrl_c_in_a_callback_from_llvm_is_not_lost(fresh_kernel, monkeypatch, cached):
    if cached:
        was_cached(fresh_kernel())
    engine = llvmlite.binding.ExecutionEngine
    find_module = engine._find_module_ptr  # Only the callbacks use it.

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return find_module(*arguments)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with monkeypatch.context() as patch:
            patch.setattr(engine, "_find_module_ptr", interrupted)
            with pytest.raises(KeyboardInterrupt):
                fresh_kernel()(21)
    finally:
        assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
    assert was_cached(fresh_kernel())


def test_a_thread_can_compile(fresh_kernel):
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(fresh_kernel(), 21).result() == 42


@compiled.hot_kernel
def total(arrays):
    result = 0
    for row in range(len(arrays[0])):
        for column in range(arrays[0].shape[1]):
            result += arrays[0][row, column] * (row + 1)
    return result


def test_a_hot_kernel_is_right_for_every_layout_and_size_of_item():
    table = np.arange(24).reshape(4, 6)
    views = table, table[::2], table[:, ::2], table[:, :3], table.T, table[::-1], table[:0]
    for view in *views, table.astype(np.int32), table:
        assert total((view,)) == view.sum(axis=1) @ np.arange(1, len(view) + 1)


def run(program, **environment):
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_a_second_process_compiles_nothing():
    program = (
        "import tagger, numba.core.event as events\n"
        "with events.install_recorder('numba:compile') as record:\n"
        "    tagger.load().tag_text('Time flies.')\n"
        "print(len(record.buffer))"
    )
    assert run(program).returncode == 0
    assert run(program).stdout == "0\n"


def test_a_disabled_compiler_is_a_clear_error():
    program = "import sys, tagger.cli; sys.argv[1:] = ['inspect', 'en-pos']; tagger.cli.main()"
    result = run(program, NUMBA_DISABLE_JIT="1")
    assert result.returncode == 1
    assert "unset NUMBA_DISABLE_JIT" in result.stderr
    assert "Traceback" not in result.stderr


def test_only_this_package_imports_numba():
    package = Path(compiled.__file__).parents[1]
    imports = re.compile(r"^\s*(from|import) (numba|llvmlite)", re.MULTILINE)
    users = {
        path.parent.name
        for path in package.rglob("*.py")
        if imports.search(path.read_text("utf-8"))
    }
    assert users == {"kernels"}
