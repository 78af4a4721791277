"""Holds a report to the deciding function, and to a second report on the same evidence."""

import re
from collections.abc import Iterator

from cardgate.gate.decide import conclude, decide, final_verdict
from cardgate.results import CardResult, CheckResult, Report

OPINION = "[Ss]core|[Gg]rade|[Rr]ating"  # no key of a report may say any of these


def inconsistencies(report: Report) -> Iterator[str]:
    for card in report.cards:
        yield from (f"{card.id}: {fault}." for fault in _card_faults(card))
    due = conclude(report.cards)
    if report.summary != due.summary:
        counts = f"{due.summary.passed} passed, {due.summary.failed} failed and {due.summary.unverified} unverified"
        yield f"its summary does not follow from its cards, which are {counts}."
    if report.verdict != due.verdict:
        yield f'its verdict is "{report.verdict}", but its cards make it "{due.verdict}".'


def disagreements(claimed: Report, measured: Report) -> Iterator[str]:
    theirs, ours = ({card.id: card for card in report.cards} for report in (claimed, measured))
    yield from (f"{name} is in the evidence, but not in the report." for name in ours if name not in theirs)
    yield from (f"{name} is in the report, but not in the evidence." for name in theirs if name not in ours)
    for card in claimed.cards:
        if card != ours.get(card.id, card):
            yield f"{card.id}: {_first_difference(card, ours[card.id])}."
    if theirs.keys() == ours.keys() and [card.id for card in claimed.cards] != [card.id for card in measured.cards]:
        yield "its cards are repeated or out of order."
    if claimed.documents != measured.documents:
        yield "its documents are not those in the evidence."


def escapes(path: str) -> bool:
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
        yield from (f"its evidence {file.path} lies outside its folder" for file in card.files if escapes(file.path))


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
