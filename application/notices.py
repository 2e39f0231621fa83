"""Collects the licences of everything in the application into one text file."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata, resources
from pathlib import Path

_LICENCE_NAME_PATTERN = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
_BUILD_DISTRIBUTIONS = {"altgraph", "macholib", "pefile", "pillow", "pip", "setuptools"}
_STANDARD_LICENCE_DIRECTORY = Path(__file__).parent / "licences"  # texts that some wheels only name
_QT_NOTICE = """\
Qt, PySide6 and Shiboken6 are copyright The Qt Company Ltd. and other contributors. They are used unmodified,
under the GNU Lesser General Public License, version 3, whose text is below. They are separate shared
libraries, which you may replace. Their source code is at https://download.qt.io/official_releases/, and the
licences of the code that Qt includes are at https://doc.qt.io/qt-6/licenses-used-in-qt.html."""


def write_notices(output_path: Path, binary_paths: list[Path]) -> None:
    """Write the licences of this environment, and of the system libraries among `binary_paths`."""
    credits_file = resources.files("embexplorer.resources") / "segmenter" / "CREDITS.txt"
    sections = [
        _describe_distribution(metadata.distribution("embexplorer")),
        ("The Chinese word segmenter", credits_file.read_text(encoding="utf-8")),
        (f"Python {platform.python_version()}", _read_python_licence()),
        ("Qt", _QT_NOTICE),
        *sorted(
            _describe_distribution(distribution)
            for distribution in metadata.distributions()
            if distribution.name.lower() not in {"embexplorer", *_BUILD_DISTRIBUTIONS}
        ),
        *_describe_system_packages(binary_paths),
        *((path.stem, _read_text(path)) for path in sorted(_STANDARD_LICENCE_DIRECTORY.iterdir())),
    ]
    rule = "=" * 100
    text = "".join(f"{rule}\n{title}\n{rule}\n\n{body.strip()}\n\n" for title, body in sections)
    output_path.write_text(text, encoding="utf-8")


def _describe_distribution(distribution: metadata.Distribution) -> tuple[str, str]:
    """Return the title of `distribution`, and its declared licence followed by its licence files."""
    fields = distribution.metadata
    parts = [
        f"{name}: {value}"
        for name in ("License-Expression", "License", "Author", "Author-email", "Home-page", "Project-URL")
        for value in fields.get_all(name, [])
    ]
    parts += [line for line in fields.get_all("Classifier", []) if line.startswith("License")]
    for file in distribution.files or ():
        if _LICENCE_NAME_PATTERN.search(str(file)) and file.suffix not in (".py", ".pyc"):
            parts.append(f"\n--- {file.name} ---\n{_read_text(Path(str(file.locate())))}")
    return f"{distribution.name} {distribution.version}", "\n".join(parts)


def _read_python_licence() -> str:
    directories = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))  # the second is for Windows
    for directory in directories:
        for path in directory.glob("LICENSE*.txt"):
            return _read_text(path)
    raise FileNotFoundError(f"Python's LICENSE.txt is in neither {directories[0]} nor {directories[1]}")


def _describe_system_packages(binary_paths: list[Path]) -> Iterator[tuple[str, str]]:
    """Yield the name and the copyright file of each Debian package that provides one of `binary_paths`."""
    # A pattern, because dpkg lists a library under either /lib or /usr/lib.
    patterns = [f"*/{path.name}" for path in binary_paths if path.as_posix().startswith(("/lib", "/usr/lib"))]
    if not patterns:
        return
    if not shutil.which("dpkg-query"):
        raise FileNotFoundError("dpkg-query is needed for the system libraries' licences: build on Debian")
    output = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    for package in sorted({line.partition(":")[0] for line in output.splitlines()}):
        yield package, _read_text(Path("/usr/share/doc") / package / "copyright")


def _read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
