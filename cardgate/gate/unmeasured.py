"""Results for what never got as far as being measured."""

from collections.abc import Sequence

from cardgate.cards import BadPost, Card
from cardgate.gate.decide import card_verdict, decide
from cardgate.results import CardResult, CheckResult, Finding


def about(card: Card, results: tuple[CheckResult, ...], findings: tuple[Finding, ...]) -> CardResult:
    return CardResult(
        id=card.id,
        source=card.source,
        image=None,
        verdict=card_verdict(results),
        findings=findings,
        results=results,
        post=card.post,
        slide=card.number,
        viewport=str(card.size),
        row=card.row,
        date=card.date,
        caption=card.caption,
        alt=card.alt,
    )


def unverified(card: Card, stage: str, reason: str) -> CardResult:
    finding = Finding(stage, "P1", f"{card.place}, {card.size}: not verified: {reason}")
    return about(card, (CheckResult(stage, 1, "unverified", reason=reason),), (finding,))


def unreadable(name: str, reason: str) -> CardResult:
    """A folder or file that should have held evidence."""
    results = (CheckResult("evidence", 1, "unverified", reason=reason),)
    return CardResult(name, name, None, card_verdict(results), (Finding("evidence", "P1", reason),), results, name)


def bad_input(post: BadPost) -> CardResult:
    results = (_errors("input", 1),)
    findings = (Finding("input", "P1", post.message),)
    return CardResult(post.id, post.source, None, card_verdict(results), findings, results, post.id, date=post.date)


def bad_report(name: str, faults: Sequence[str]) -> CardResult:
    results = (_errors("audit", len(faults)),)
    findings = tuple(Finding("audit", "P1", f"{name}: {fault}") for fault in faults)
    return CardResult(name, name, None, card_verdict(results), findings, results, name)


def _errors(stage: str, count: int) -> CheckResult:
    return CheckResult(stage, 1, decide(count, "at most", 0), count, "at most", 0, "errors")
