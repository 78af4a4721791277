"""A report as short plain lines."""

import re
from collections.abc import Iterator

from cardgate.model.results import Report

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MOST_ADVICE = 10


def printable(text: str) -> str:
    """Card text cannot move the cursor or start a line of its own."""
    return _CONTROL.sub(" ", text)


def lines(report: Report, *, quiet: bool = False) -> Iterator[str]:
    """`quiet` says nothing unless something is wrong."""
    said: set[str] = set()
    for card in report.cards:
        if card.verdict == "pass":
            continue
        # A missing browser is one problem, however many cards it holds up.
        reasons = {result.reason for result in card.results if result.outcome != "pass"}
        if card.verdict == "unverified" and reasons <= said:
            yield printable(f"UNVERIFIED {card.id} (for the same reason)")
            continue
        said |= reasons
        yield printable(f"{card.verdict.upper()} {card.id}")
        yield from (printable(f"  {finding.message}") for finding in card.findings if finding.priority != "P3")
    if quiet and report.verdict == "pass":
        return
    advice = [] if quiet else _advice(report)
    yield from (printable(f"advice: {message}") for message in advice[:_MOST_ADVICE])
    if len(advice) > _MOST_ADVICE:
        yield f"advice: {len(advice) - _MOST_ADVICE} more in the report"
    allowed = {(each.check, each.selector) for card in report.cards for each in card.allowances}
    yield from (printable(f"allowed: {check} on {selector}") for check, selector in sorted(allowed) if not quiet)
    yield from map(printable, report.notes)
    yield tally(report)


def tally(report: Report) -> str:
    summary = report.summary
    return f"{summary.passed} passed, {summary.failed} failed, {summary.unverified} unverified"


def _advice(report: Report) -> list[str]:
    """Each piece once, at the first card that it is about."""
    by_sentence: dict[str, dict[str, str]] = {}
    for card in report.cards:
        for finding in card.findings:
            if finding.priority == "P3":
                by_sentence.setdefault(finding.sentence or finding.message, {})[card.id] = finding.message
    return [
        next(iter(messages.values())) + (f" (on {len(messages):,} cards)" if len(messages) > 1 else "")
        for messages in by_sentence.values()
    ]
