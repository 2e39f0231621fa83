"""Set-up for the other scripts: the system's packages, then `.venv` in the checkout.

It uses only the standard library, and syntax that lets an old Python get as far as saying that it is too old.
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
IS_WINDOWS = os.name == "nt"
MIN_PYTHON_VERSION = (3, 11)

if sys.version_info < MIN_PYTHON_VERSION:
    sys.exit("embexplorer needs Python {}.{} or newer. Run this with one.".format(*MIN_PYTHON_VERSION))
_SYSTEM = runpy.run_path(str(ROOT / "embexplorer" / "gui" / "system.py"))


def get_program_path(name: str) -> Path:
    """Return the path of the environment's executable called `name`."""
    return VENV / "Scripts" / f"{name}.exe" if IS_WINDOWS else VENV / "bin" / name


def prepare_environment(*extras: str, window: bool = False) -> None:
    """Install the project with `extras`, and Qt's system libraries (for a display if `window` is true).

    When nothing is missing, this takes a few hundredths of a second.
    """
    # An editable install points at the checkout, so moving that makes it stale too.
    project_hash = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    required = {project_hash, *extras}
    stamp = VENV / "installed.txt"
    installed = (
        set(stamp.read_text().split()) if stamp.exists() and get_program_path("python").exists() else set()
    )
    needs_install = not required <= installed

    # The font is optional, so a person who declines it is not asked at every launch.
    needs_display = window and _SYSTEM["has_display"]()
    prepare_system(needs_display, needs_venv=not get_program_path("pip").exists(), needs_font=needs_install)
    if needs_install:
        _install_project(extras)
        stamp.write_text("\n".join(sorted(required | (installed if project_hash in installed else set()))))


def prepare_system(needs_display: bool, needs_venv: bool, needs_font: bool) -> None:
    """Install the system packages that Qt, venv and Chinese text lack."""
    packages = _SYSTEM["find_missing_packages"](needs_display)
    if needs_font:
        packages += _SYSTEM["find_missing_font_packages"]()
    if needs_venv and not importlib.util.find_spec("ensurepip"):
        packages.append("python{}.{}-venv".format(*sys.version_info))
    if packages and not install_packages(packages):
        advice = _SYSTEM["format_install_advice"](packages)
        print_status(f"These system packages are missing: {', '.join(packages)}. {advice}")


def install_packages(packages: list[str]) -> bool:
    """Install `packages` with apt, if the system has it, and return whether that succeeded."""
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if sudo and not shutil.which("sudo"):
        return False
    print_status(f"Installing system packages with {' '.join([*sudo, 'apt-get'])}: {' '.join(packages)}")
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    _run_command([*apt, "update"])  # one broken source need not stop the install
    return _run_command([*apt, "install", "-y", "--no-install-recommends", *packages])


def exec_program(name: str, *arguments: str) -> None:
    """Replace this process with the environment's executable called `name`."""
    command = [str(get_program_path(name)), *arguments]
    if IS_WINDOWS:  # where exec would return to the prompt at once
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def print_status(message: str) -> None:
    """Print `message` to standard error."""
    print(message, file=sys.stderr, flush=True)


def _install_project(extras: tuple[str, ...]) -> None:
    if not (get_program_path("python").exists() and get_program_path("pip").exists()):
        print_status(f"Creating a Python environment in {VENV}")
        if not _run_command([sys.executable, "-m", "venv", "--clear", str(VENV)]):
            sys.exit("The environment could not be created. The messages above say why.")
    print_status("Installing embexplorer and its libraries. The first time, this takes a few minutes.")
    project = f".[{','.join(extras)}]" if extras else "."
    pip = [str(get_program_path("python")), "-m", "pip", "--disable-pip-version-check"]
    if not _run_command([*pip, "install", "--quiet", "--editable", project]):
        sys.exit("The libraries could not be installed. Check the network connection and run this again.")


def _run_command(command: list[str]) -> bool:
    """Run `command` with its output on standard error, and return whether it succeeded."""
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr) == 0
