"""Takes nothing in a `report.json` on trust: holds it to the deciding function, and to its evidence."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from cardgate.gate import TOOL, conclude, decide, final_verdict, rejected, unreadable
from cardgate.model.errors import UnverifiedError
from cardgate.model.results import SCHEMA_VERSION, CardResult, CheckResult, Report, StoredFile
from cardgate.store import files
from cardgate.store.manifest import LISTING_LIMIT, MANIFEST

OPINION = "[Ss]core|[Gg]rade|[Rr]ating"  # no key of a report may say any of these

_MOST_FAULTS = 20
_REJECTED = "The report was edited, or its evidence, settings or baselines have changed since. Render again."
_NOT_MEASURED = "The report is consistent. Its output folder is not beside it, so nothing was measured again."


class _Version(msgspec.Struct):
    schema_version: int


def audit(path: Path, measure_again: Callable[[Path], Report]) -> Report:
    """The report itself if it holds. Otherwise a report on it, which says why not."""
    try:
        report = _read(path)
    except UnverifiedError as error:
        return conclude([unreadable(str(path), str(error))])
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        return conclude([_rejection(path, [f"it is not a cardgate report: {error}."])])
    in_place = os.path.lexists(path.parent / MANIFEST)
    faults = _first(_inconsistencies(report)) or _first(_altered(report, path.parent, in_place))
    if in_place and not faults:
        faults = _first(_disagreements(report, measure_again(path.parent)))
    if faults:
        return conclude([_rejection(path, faults)], notes=[_REJECTED])
    return report if in_place else replace(report, notes=(*report.notes, _NOT_MEASURED))


def _rejection(path: Path, faults: list[str]) -> CardResult:
    return rejected(str(path), "audit", [f"{path}: {fault}" for fault in faults])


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
    evidence = [file for card in report.cards for file in card.files if not _escapes(file.path)]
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


def _inconsistencies(report: Report) -> Iterator[str]:
    for card in report.cards:
        yield from (f"{card.id}: {fault}." for fault in _card_faults(card))
    due = conclude(report.cards)
    if report.summary != due.summary:
        counts = f"{due.summary.passed} passed, {due.summary.failed} failed and {due.summary.unverified} unverified"
        yield f"its summary does not follow from its cards, which are {counts}."
    if report.verdict != due.verdict:
        yield f'its verdict is "{report.verdict}", but its cards make it "{due.verdict}".'


def _disagreements(claimed: Report, measured: Report) -> Iterator[str]:
    theirs, ours = ({card.id: card for card in report.cards} for report in (claimed, measured))
    yield from (f"{name} is in the evidence, but not in the report." for name in ours if name not in theirs)
    yield from (f"{name} is in the report, but not in the evidence." for name in theirs if name not in ours)
    for card in claimed.cards:
        again = ours.get(card.id, card)
        # Another release has other checks and other wording, so only its verdicts can be held against ours.
        if card != again and (claimed.tool == TOOL or (card.verdict, card.sha256) != (again.verdict, again.sha256)):
            yield f"{card.id}: {_first_difference(card, again)}."
    if theirs.keys() == ours.keys() and [card.id for card in claimed.cards] != [card.id for card in measured.cards]:
        yield "its cards are repeated or out of order."
    if claimed.documents != measured.documents:
        yield "its documents are not those in the evidence."


def _escapes(path: str) -> bool:
    return path.startswith("/") or ".." in path.split("/")


def _card_faults(card: CardResult) -> Iterator[str]:
    for result in card.results:
        yield from (f"its {result.check} check {fault}" for fault in _result_faults(result))
    if not card.results:
        yield "it has no results"
    if card.verdict != final_verdict(card):
        yield f'its verdict is "{card.verdict}", but its results make it "{final_verdict(card)}"'
    if card.sign_off and not (card.sign_off.sha256 == card.sha256 and card.sign_off.reason.strip()):
        yield "its sign-off has no reason, or is for another image"
    if card.verdict == "pass" and not card.image:
        yield "it passes without an image"
    if card.verdict == "pass" and any(finding.priority != "P3" for finding in card.findings):
        yield "it passes with a failing finding"
    if card.files and card.files[0].sha256 != card.sha256:
        yield "its digest is not that of its image"
    if card.tool:  # an image from another tool goes by the path that was typed
        yield from (f"its evidence {file.path} lies outside its folder" for file in card.files if _escapes(file.path))


def _result_faults(result: CheckResult) -> Iterator[str]:
    yield from (f'has the key "{key}", which is an opinion' for key in result.details if re.search(OPINION, key))
    if result.outcome == "unverified":
        if result.measurement is not None or not result.reason.strip():
            yield "is unverified, so it must have a reason and no measurement"
    elif result.measurement is None or result.bound is None or result.threshold is None:
        yield f'says "{result.outcome}" without a measurement, a bound and a threshold'
    elif result.outcome != decide(result.measurement, result.bound, result.threshold):
        yield f'says "{result.outcome}" of {result.measurement:g}, which must be {result.bound} {result.threshold:g}'
    elif result.outcome == "pass" and result.control != "fail":
        yield "passes though its control did not fail"


def _first_difference(claimed: CardResult, measured: CardResult) -> str:
    said = {result.check: result for result in claimed.results}
    for result in measured.results:
        if result.check not in said:
            return f"its {result.check} check is left out"
        if _in_words(said[result.check]) != _in_words(result):
            return f"its {result.check} check says {_in_words(said[result.check])}, but gives {_in_words(result)}"
    fields = [name for name in claimed.__struct_fields__ if getattr(claimed, name) != getattr(measured, name)]
    return f"measuring again gives other {', '.join(fields)}"


def _in_words(result: CheckResult) -> str:
    if result.measurement is None or result.threshold is None:
        return f"{result.outcome} ({result.reason.rstrip('.')})"
    return f"{result.outcome} ({result.measurement:g} {result.unit}, {result.bound} {result.threshold:g})"
