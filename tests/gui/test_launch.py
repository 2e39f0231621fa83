import os
import subprocess
import sys

import pytest

from embexplorer.cli import precompilation


def test_window_is_exposed_before_numpy_and_built_without_pyqtgraph(tmp_path):
    script = """
import sys
from PySide6.QtCore import QSettings
from embexplorer.cli import main, precompilation
from embexplorer.gui import app

main.parse_arguments(["example:john"], can_omit_settings=True)
application = app.create_application("-platform", "offscreen")
preferences = QSettings(sys.argv[1], QSettings.Format.IniFormat)
window = app.MainWindow(preferences)
app._show_empty_window(window, can_maximise=False)
print(window.isVisible(), "numpy" in sys.modules)
window.attach_services(app._create_services(preferences, is_temporary=True))
application.processEvents()
print(window.workbench.isVisible(), "pyqtgraph" in sys.modules, "numba" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "preferences.ini"], text=True)
    assert output.splitlines() == ["True False", "True False False"]


def test_only_the_first_launch_starts_a_process_and_it_ends_with_the_window(tmp_path, monkeypatch):
    processes = []
    create_process = subprocess.Popen

    def record_process(*arguments, **keywords):
        processes.append(create_process(*arguments, **keywords))
        return processes[-1]

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(subprocess, "Popen", record_process)
    for _ in range(2):
        with precompilation.precompile_in_background():
            assert len(processes) == 1
    assert processes[0].returncode is not None


@pytest.mark.slow
def test_precompilation_caches_the_later_kernels_and_not_the_tokeniser(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-m", precompilation.__name__], env=environment, check=True)
    modules = {path.name.partition(".")[0] for path in tmp_path.glob("kernels/*.nbc")}
    assert {"counts", "sparse_product", "counting", "raster", "concordance"} <= modules
    assert "spans" not in modules
