"""Build the installable ZIP, with the installed pyqtgraph bundled: build_zip.py FOLDER"""

from __future__ import annotations

import configparser
import sys
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = "sdm_evaluator"
FILES = ("__init__.py", "metadata.txt", "README.md", "CHANGELOG.md", "LICENSE")
FOLDERS = ("core", "plugin", "ui", "resources", "docs")
PYQTGRAPH_VERSION = "0.13.7"
BUNDLED = "ui/bundled"
UNUSED_IN_PYQTGRAPH = {"examples", "opengl", "flowchart", "jupyter", "peegee", "__pycache__"}
# A fixed date makes the same sources give the same ZIP.
DATE = (2020, 1, 1, 0, 0, 0)


def own_files() -> Iterator[tuple[str, bytes]]:
    in_folders = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))
    for path in [*(ROOT / name for name in FILES), *in_folders]:
        if path.is_file() and "__pycache__" not in path.parts:
            yield path.relative_to(ROOT).as_posix(), path.read_bytes()
    yield ".bandit", f"[bandit]\nexclude = /{BUNDLED}\n".encode()


def pyqtgraph_files() -> Iterator[tuple[str, bytes]]:
    installed = distribution("pyqtgraph")
    if installed.version != PYQTGRAPH_VERSION:
        sys.exit(f"The ZIP needs pyqtgraph {PYQTGRAPH_VERSION}, not {installed.version}.")
    folder = Path(str(installed.locate_file("pyqtgraph")))
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if path.is_file() and not UNUSED_IN_PYQTGRAPH.intersection(name.parts):
            yield f"{BUNDLED}/pyqtgraph/{name.as_posix()}", path.read_bytes()
    licence = next(each for each in installed.files or () if each.name == "LICENSE.txt")
    yield f"{BUNDLED}/pyqtgraph/LICENSE.txt", licence.read_binary()
    yield f"{BUNDLED}/__init__.py", b""


def build(folder: Path) -> Path:
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    path = folder / f"{PACKAGE}-{metadata['general']['version']}.zip"
    files = sorted([*own_files(), *pyqtgraph_files()])
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files:
            entry = zipfile.ZipInfo(f"{PACKAGE}/{name}", DATE)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


if __name__ == "__main__":
    print(build(Path(sys.argv[1])))
