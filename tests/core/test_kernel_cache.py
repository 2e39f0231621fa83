import os
import subprocess
import sys

import pytest

CALLEE = """
from embexplorer.core.parallel.kernels import compile_inline
FACTOR = {factor}
@compile_inline
def scale_value(value):
    return value * FACTOR
"""
CALLER = """
from test_callee import scale_value
from embexplorer.core.parallel.kernels import compile_kernel
@compile_kernel
def add_one(value):
    return scale_value(value) + 1
"""
SCRIPT = "from test_caller import add_one; print(add_one(10), len(add_one._compiled.stats.cache_hits))"


@pytest.fixture
def run_kernel(tmp_path):
    """Return a function that runs a kernel in a new process, and gives its result and cache hit count."""
    (tmp_path / "test_caller.py").write_text(CALLER)

    def run_process(factor):
        (tmp_path / "test_callee.py").write_text(CALLEE.format(factor=factor))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", SCRIPT]
        output = subprocess.check_output(command, cwd=tmp_path, env=environment)
        return tuple(map(int, output.split()))

    return run_process


def test_cache_is_reused_until_a_callee_changes_or_a_file_is_damaged(run_kernel, tmp_path):
    assert [run_kernel(2), run_kernel(2), run_kernel(3)] == [(21, 0), (21, 1), (31, 0)]
    for path in (tmp_path / "cache").rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:20])
    assert [run_kernel(3), run_kernel(3)] == [(31, 0), (31, 1)]


def test_kernel_runs_when_the_cache_cannot_be_written(run_kernel, tmp_path):
    (tmp_path / "cache").write_text("a file, where the directory should be")
    assert run_kernel(2) == (21, 0)
