"""Takes nothing in a `report.json` on trust. Nothing is written."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from cardgate.config import Project
from cardgate.errors import UnverifiedError
from cardgate.gate import unmeasured
from cardgate.gate.audit import disagreements, escapes, inconsistencies
from cardgate.gate.decide import conclude
from cardgate.results import SCHEMA_VERSION, Report, StoredFile
from cardgate.store import files
from cardgate.store.out import LISTING_LIMIT, MANIFEST

_MOST_FAULTS = 20
_REJECTED = "The report was edited, or its evidence, settings or baselines have changed since. Render again."
_NOT_MEASURED = "The report is consistent. Its output folder is not beside it, so nothing was measured again."


class _Version(msgspec.Struct):
    schema_version: int


def audit(project: Project, path: Path, jobs: int | None) -> Report:
    """The report itself if it holds. Otherwise a report on it, which says why not."""
    try:
        report = _read(path)
    except UnverifiedError as error:
        return conclude([unmeasured.unreadable(str(path), str(error))])
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        return conclude([unmeasured.bad_report(str(path), [f"it is not a cardgate report: {error}."])])
    in_place = os.path.lexists(path.parent / MANIFEST)
    faults = _first(inconsistencies(report)) or _first(_altered(report, path.parent, in_place))
    if in_place and not faults:
        from cardgate.pipeline.checking import check

        faults = _first(disagreements(report, check(project, [path.parent], jobs=jobs)))
    if faults:
        return conclude([unmeasured.bad_report(str(path), faults)], notes=[_REJECTED])
    return report if in_place else replace(report, notes=(*report.notes, _NOT_MEASURED))


def _read(path: Path) -> Report:
    data = files.read(path.parent, path.name, LISTING_LIMIT)
    # Reads what a shell saves with a byte order mark or as UTF-16, too.
    document = json.loads(data, object_pairs_hook=_without_repeats)
    if (version := msgspec.convert(document, _Version).schema_version) > SCHEMA_VERSION:
        raise UnverifiedError(f"{path} has format {version}, from a later cardgate. Upgrade cardgate.")
    if version < 1:
        raise ValueError(f"there is no format {version}")
    return msgspec.json.decode(msgspec.json.encode(document), type=Report)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Two readers could each believe a different one of two verdicts."""
    if len(unique := dict(pairs)) < len(pairs):
        raise ValueError(f'the key "{Counter(key for key, _ in pairs).most_common(1)[0][0]}" is given twice')
    return unique


def _altered(report: Report, folder: Path, in_place: bool) -> Iterator[str]:
    evidence = [file for card in report.cards for file in card.files if not escapes(file.path)]
    if in_place or any(os.path.lexists(folder / file.path) for file in evidence):
        yield from filter(None, (_file_fault(folder, file) for file in evidence))


def _file_fault(folder: Path, file: StoredFile) -> str:
    try:
        size = len(files.read_verified(folder, file))
    except UnverifiedError as error:
        return str(error)
    return "" if size == file.bytes else f"{folder / file.path} has {size} bytes, not {file.bytes}."


def _first(faults: Iterator[str]) -> list[str]:
    return list(islice(faults, _MOST_FAULTS))
