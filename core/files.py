"""Files that appear whole or not at all, and never in place of an input."""

from __future__ import annotations

import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Optional

from .feedback import EvaluatorError

# Left beside a new file, an old one's statistics, overviews or index would be taken for its own.
SIDECARS = (".aux.xml", ".ovr", ".msk", "-wal", "-shm")
LONGEST_STEM = 60
RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)
PROBE_BYTES = 8192

# Each file changed so far, and where its earlier content waits, if it had any.
Changes = list[tuple[Path, Optional[Path]]]
_changes: ContextVar[Changes | None] = ContextVar("changes", default=None)


class OutputError(EvaluatorError):
    """The fault lies with the place written to, and not with any input."""


@contextmanager
def all_or_none() -> Iterator[Changes]:
    """If the block fails, every file that this thread wrote in it is put back as it was."""
    outer = _changes.get()
    changes: Changes = []
    token = _changes.set(changes)
    try:
        yield changes
    except BaseException:
        for path, earlier in reversed(changes):
            with suppress(OSError):
                os.replace(earlier, path) if earlier else path.unlink()
        raise
    finally:
        _changes.reset(token)
    if outer is not None:
        outer += changes
        return
    for earlier in (each for _, each in changes if each):
        with suppress(OSError):
            earlier.unlink()


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A path in a scratch folder. If the block succeeds, it and its sidecars move beside `path`."""
    with _scratch_folder(path) as folder:
        yield folder / path.name
        _move_all(folder, path.parent)


@contextmanager
def whole_folder(folder: Path, input_files: Sequence[str] = ()) -> Iterator[Path]:
    """A scratch folder, whose files all move into `folder` if the block succeeds."""
    is_new = not folder.exists()
    try:
        with _scratch_folder(folder / "results") as scratch:
            yield scratch
            check_writable([folder / each.name for each in scratch.iterdir()], input_files)
            _move_all(scratch, folder)
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # Only if it is empty.


def write_text(path: Path, text: str) -> None:
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def check_writable(paths: Sequence[Path], input_files: Sequence[str]) -> None:
    """Refuse, before any work is done, what would fail at the end or would replace an input."""
    if len({os.path.normcase(os.path.abspath(path)) for path in paths}) < len(paths):
        raise EvaluatorError("Two outputs have the same file name.")
    for path in paths:
        if is_among(path, input_files):
            raise EvaluatorError(f"“{path.name}” is an input, so choose another output name.")
        with _scratch_folder(path):
            continue


def is_among(path: Path, files: Iterable[str]) -> bool:
    return os.path.exists(path) and any(
        os.path.exists(each) and path.samefile(each) for each in files
    )


def safe_stem(name: str) -> str:
    """Any text as part of a file's name, on any system."""
    stem = re.sub(r"[^\w-]+", "_", name).strip("_-")[:LONGEST_STEM] or "map"
    return f"{stem}_" if RESERVED_ON_WINDOWS.fullmatch(stem) else stem


def _move_all(scratch: Path, folder: Path) -> None:
    files = sorted(scratch.iterdir())
    paths = [folder / each.name for each in files]
    stale = [Path(f"{path}{suffix}") for path in paths for suffix in SIDECARS]
    stale += [path.with_suffix(".qix") for path in paths if path.suffix == ".shp"]
    for each in files:
        _check_room(each)
    with all_or_none() as changes:
        for path in filter(Path.is_file, dict.fromkeys([*paths, *stale])):
            earlier = path.with_name(f"{uuid.uuid4().hex[:8]}.replaced")
            os.replace(path, earlier)
            changes.append((path, earlier))
        for each, path in zip(files, paths):
            os.replace(each, path)
            changes.append((path, None))


def _check_room(path: Path) -> None:
    """Some writers say nothing when the disk fills. It is then still too full for a little more."""
    with path.open("ab") as file:
        size = file.tell()
        file.write(bytes(PROBE_BYTES))
        file.flush()
        file.truncate(size)


@contextmanager
def _scratch_folder(path: Path) -> Iterator[Path]:
    # Not `mkdtemp`: on Windows its files would keep permissions that shut colleagues out.
    folder = path.parent / f"{uuid.uuid4().hex[:8]}.partial"
    try:
        if path.is_dir():
            raise EvaluatorError(f"“{path.name}” is a folder, so choose another output name.")
        # Moving a file into place would pass over its protection.
        if path.exists() and not path.stat().st_mode & 0o222:
            raise EvaluatorError(f"“{path.name}” is read-only, so choose another output name.")
        folder.mkdir(parents=True)
        yield folder
    except OSError as error:
        is_locked = isinstance(error, PermissionError) and folder.exists()
        cause = "it may be open in another program" if is_locked else error.strerror
        raise OutputError(
            f"“{path.name}” cannot be written in the folder {path.parent} ({cause})."
        ) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)
