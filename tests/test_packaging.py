import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed_for_the_wheel():
    configuration = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packages = {
        ".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("embexplorer/**/__init__.py")
    }
    assert set(configuration["tool"]["setuptools"]["packages"]) == packages | {
        "embexplorer.docs",
        "embexplorer.resources",
    }
