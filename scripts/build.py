"""Build the self-contained application for this system, and its archive or installer, in dist/."""

import argparse
import os
import platform
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

from environment import IS_WINDOWS, ROOT, prepare_system, print_status

BUILD_DIRECTORY = ROOT / "build"
BUILD_VENV = BUILD_DIRECTORY / "venv"
BUILD_PYTHON = BUILD_VENV / ("Scripts/python.exe" if IS_WINDOWS else "bin/python")
DIST_DIRECTORY = ROOT / "dist"
APPLICATION_DIRECTORY = DIST_DIRECTORY / "embexplorer"
SOURCE_DIRECTORY = ROOT / "application"
BUILD_REQUIREMENTS = ["pyinstaller>=6.22", "pillow"]  # Pillow converts the icon
VERSION = runpy.run_path(str(ROOT / "embexplorer" / "__init__.py"))["__version__"]


def run_command(*command: object) -> None:
    """Run `command` in the build directory, where the checkout cannot be imported. Exit if it fails."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if status := subprocess.call(list(map(str, command)), cwd=BUILD_DIRECTORY, env=environment):
        sys.exit(f"The build failed: {' '.join(map(str, command))} exited with status {status}.")


def install_project() -> None:
    """Install the project's wheel and PyInstaller in a virtual environment that has nothing else."""
    shutil.rmtree(BUILD_DIRECTORY / "lib", ignore_errors=True)  # setuptools would keep deleted modules
    BUILD_DIRECTORY.mkdir(exist_ok=True)
    if not BUILD_PYTHON.exists():
        run_command(sys.executable, "-m", "venv", BUILD_VENV)
    pip = [BUILD_PYTHON, "-m", "pip", "--disable-pip-version-check"]
    run_command(*pip, "install", "--quiet", "--no-compile", ROOT, *BUILD_REQUIREMENTS)


def build_application() -> None:
    """Run PyInstaller, then put the licences and, on Linux, install.sh beside the executable."""
    paths = [f"--distpath={DIST_DIRECTORY}", f"--workpath={BUILD_DIRECTORY / 'pyinstaller'}"]
    spec_path = SOURCE_DIRECTORY / "embexplorer.spec"
    run_command(BUILD_PYTHON, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *paths, spec_path)
    (APPLICATION_DIRECTORY / "_internal" / "LICENCES.txt").rename(APPLICATION_DIRECTORY / "LICENCES.txt")
    if sys.platform == "linux":
        shutil.copy(SOURCE_DIRECTORY / "linux" / "install.sh", APPLICATION_DIRECTORY)


def create_linux_archive() -> None:
    """Create a .tar.gz of the application's directory."""
    base_path = DIST_DIRECTORY / f"embexplorer-{VERSION}-linux-{platform.machine()}"
    shutil.make_archive(str(base_path), "gztar", DIST_DIRECTORY, APPLICATION_DIRECTORY.name)


def create_windows_installer() -> None:
    """Create the installer with Inno Setup."""
    default_directory = Path(os.environ["PROGRAMFILES(X86)"]) / "Inno Setup 6"
    compiler = shutil.which("iscc") or shutil.which("iscc", path=default_directory)
    if not compiler:
        sys.exit(f"{APPLICATION_DIRECTORY} is built. Its installer needs Inno Setup 6: put iscc on PATH.")
    definitions = [f"/DVersion={VERSION}", f"/DDistDirectory={DIST_DIRECTORY}"]
    run_command(compiler, "/Q", *definitions, SOURCE_DIRECTORY / "windows" / "installer.iss")


def create_macos_image() -> None:
    """Create a disk image of the application bundle."""
    image_path = DIST_DIRECTORY / f"embexplorer-{VERSION}-macos-{platform.machine()}.dmg"
    bundle_path = DIST_DIRECTORY / "embexplorer.app"
    run_command("hdiutil", "create", "-ov", "-volname", "embexplorer", "-srcfolder", bundle_path, image_path)


PACKAGERS = {"linux": create_linux_archive, "win32": create_windows_installer, "darwin": create_macos_image}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-archive", action="store_true", help="skip the archive or installer")
    arguments = parser.parse_args()
    prepare_system(needs_display=True, needs_venv=not BUILD_PYTHON.exists(), needs_font=False)
    print_status(f"Installing embexplorer and PyInstaller in {BUILD_VENV}")
    install_project()
    print_status("Building the application. This takes a few minutes.")
    build_application()
    if not arguments.no_archive:
        PACKAGERS[sys.platform]()
    print_status(f"The application is in {DIST_DIRECTORY}")
