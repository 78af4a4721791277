"""Finds the files that hold posts."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from cardgate.config import CONFIG_FILE, Project
from cardgate.decks import remote
from cardgate.decks.source import READERS, Source, shown
from cardgate.model.errors import UsageError
from cardgate.store.export import PAGE, REPORT, is_output
from cardgate.store.manifest import MANIFEST

# Excel saves tab-separated text as .txt. In a folder, a .txt file is more likely a note.
_NAMED_READERS = READERS | {".txt": "delimited"}
_LOCK_PREFIXES = ("~$", ".~lock.")
_SKIPPED_PREFIXES = (".", "_", *_LOCK_PREFIXES)
_OUTPUT_NAMES = (MANIFEST, REPORT, PAGE, "evidence")


def sources(paths: Sequence[Path | str], project: Project) -> list[Source]:
    """Each file once, however many of the paths lead to it."""
    configured = (project.root / CONFIG_FILE).is_file()
    home = project.root if configured else project.root / "cards"
    no_decks = project.own_folders().keys() - {(project.root / "cards").resolve()} if configured else set()
    found: dict[Path | str, Source] = {}
    for given in paths:
        if isinstance(given, str):
            found[given] = found.get(given) or remote.fetch(given, project)
            continue
        try:
            if given.is_dir():
                folder, named = given.resolve(), False
                files = list(_files(folder, no_decks - {folder}, named=True))
            else:
                folder, named = given.parent.resolve(), True
                files = [] if given.name.startswith(_LOCK_PREFIXES) else [(_checked(given, folder), "")]
        except OSError as error:
            raise UsageError(f"{error.filename} could not be read: {error.strerror}. Check the path.") from None
        for path, problem in files:
            name = shown(path.relative_to(project.root) if path.is_relative_to(project.root) else path)
            root = project.root if path.is_relative_to(home) else folder
            reader, config = _NAMED_READERS.get(path.suffix.lower(), ""), project.config
            problem = problem and f"{name} {problem}"
            found.setdefault(path, Source(path, name, root, reader, named, config.encoding, config.columns, problem))
    return list(found.values())


def _checked(given: Path, folder: Path) -> Path:
    given.stat()
    if given.suffix.lower() not in _NAMED_READERS:
        raise UsageError(f"{given} is not a deck. Name a .yaml, .json, .jsonl, .csv, .tsv, .xlsx or .html file.")
    return folder / given.name


def _files(folder: Path, passed_over: set[Path], named: bool = False) -> Iterator[tuple[Path, str]]:
    """Each deck; and each folder that may hold some but cannot be read, with why not."""
    real = folder.resolve()
    if real in passed_over:
        return
    passed_over.add(real)  # a link may lead back into the walk
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    if any(entry.name == MANIFEST for entry in entries) and is_output(folder):
        # One that was named may hold its author's pages too, after `render . --out .`.
        entries = [entry for entry in entries if named and entry.name not in _OUTPUT_NAMES]
    for entry in entries:
        if entry.name.startswith(_SKIPPED_PREFIXES):
            continue
        path = folder / entry.name
        if path.suffix.lower() in READERS and (path.suffix == ".numbers" or not os.path.isdir(path)):  # noqa: PTH112 (it never raises)
            yield path, ""
        elif entry.name != "assets":
            try:
                if entry.is_dir():
                    yield from _files(path, passed_over)
                elif entry.is_symlink() and not path.suffix:
                    path.stat()
            except OSError as error:
                yield path, f"could not be read: {error.strerror}. Repair it, or start its name with _ to skip it."
