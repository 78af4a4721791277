"""Finds the files that hold posts."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from cardgate.config import CONFIG_FILE, Project
from cardgate.decks.source import Kind, Source, shown
from cardgate.errors import UsageError

_SUFFIXES: dict[Kind, str] = {
    "html": ".html .htm",
    "yaml": ".yaml .yml",
    "json": ".json .jsonl .ndjson",
    "delimited": ".csv .tsv .tab",
    "workbook": ".xlsx .xlsm",
    "other sheet": ".xls .xlsb .ods .fods .numbers .gsheet",
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# Excel saves tab-separated text as .txt. In a folder, a .txt file is more likely a note.
_NAMED_KINDS: dict[str, Kind] = _KINDS | {".txt": "delimited"}
_LOCK_PREFIXES = ("~$", ".~lock.")
_SKIPPED_PREFIXES = (".", "_", *_LOCK_PREFIXES)


def sources(paths: Sequence[Path], project: Project) -> list[Source]:
    """Each file once, however many of the paths lead to it."""
    home = project.root if (project.root / CONFIG_FILE).is_file() else project.root / "cards"
    found: dict[Path, Source] = {}
    for given in paths:
        try:
            if given.is_dir():
                folder, named = given.resolve(), False
                files = list(_files(folder, set()))
            else:
                folder, named = given.parent.resolve(), True
                files = [] if given.name.startswith(_LOCK_PREFIXES) else [_checked(given, folder)]
        except OSError as error:
            raise UsageError(f"{error.filename} could not be read: {error.strerror}. Check the path.") from None
        for path in files:
            name = shown(path.relative_to(project.root) if path.is_relative_to(project.root) else path)
            root = project.root if path.is_relative_to(home) else folder
            found.setdefault(path, Source(path, name, root, _NAMED_KINDS[path.suffix.lower()], named))
    return list(found.values())


def _checked(given: Path, folder: Path) -> Path:
    given.stat()
    if given.suffix.lower() not in _NAMED_KINDS:
        raise UsageError(f"{given} is not a deck. Name a .yaml, .json, .jsonl, .csv, .tsv, .xlsx or .html file.")
    return folder / given.name


def _files(folder: Path, visited: set[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in visited:  # a link back into the walk
        return
    visited.add(real)
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.startswith(_SKIPPED_PREFIXES):
            continue
        path = folder / entry.name
        if path.suffix.lower() in _KINDS and (path.suffix == ".numbers" or not path.is_dir()):
            yield path
        elif entry.name != "assets" and path.is_dir():
            yield from _files(path, visited)
