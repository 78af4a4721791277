"""A score as short plain lines."""

from collections.abc import Iterator

from cardgate.score.document import CardScore, Issue, Score

_MOST_CARDS = 10
_STOPS = {
    "iteration_cap": "Stop: this is past the iteration cap. Use --allow-overrun to go on.",
    "nothing_to_fix": "Stop: no fix is left to try.",
    "no_progress": "Stop: the last change made too little progress.",
}


def lines(score: Score) -> Iterator[str]:
    yield _standing(score) if score.cards else "There are no cards to score."
    for dimension in score.dimensions if score.composite is not None else ():
        yield f"  {dimension.name.replace('_', ' '):<18} {_number(dimension.score):>6}  weight {dimension.weight:g}"
    weakest = sorted(score.cards, key=lambda card: (card.gate == "pass", card.ship_ready, card.composite or 0))
    if len(weakest) > 1:
        yield from ("", "Cards, weakest first:")
    for card in weakest[:_MOST_CARDS]:
        if len(weakest) > 1:
            yield f"  {card.id}: {_standing(card)}"
        yield from (f"    gate: {message}" for message in card.gate_findings)
    if len(weakest) > _MOST_CARDS:
        yield f"  {len(weakest) - _MOST_CARDS} more with --format json"
    if score.top_issues:
        yield from ("", "Fix first:")
    for number, issue in enumerate(score.top_issues, 1):
        yield from _issue(number, issue)
    yield from (f"Drift: {tool.name} is {tool.version}, pinned at {tool.pinned}." for tool in score.tools if tool.drift)
    loop = score.loop
    if loop.delta is not None:
        yield f"Iteration {loop.iteration} of {loop.max_iterations}: {loop.delta:+.2f} from {loop.previous:.2f}."
    if loop.stop and (loop.iteration > 1 or loop.delta is not None):
        yield _STOPS[loop.stop]


def _standing(score: Score | CardScore) -> str:
    blocked = f", blocked by {', '.join(score.blockers)}" if score.blockers else ""
    ready = "ready to ship" if score.ship_ready else f"not ready (gate: {score.gate}{blocked})"
    if score.composite is None:
        return f"No score, {ready}"
    return f"{score.composite:.2f} of 100, coverage {score.coverage:.0%}, {ready}"


def _number(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"


def _issue(number: int, issue: Issue) -> Iterator[str]:
    where = issue.location
    card = where.card + (f" and {issue.cards - 1} more" if issue.cards > 1 else "")
    yield f"{number:>3}. {issue.fix} [{issue.criterion}{', blocker' * issue.blocker}, {issue.fix_hash}]"
    yield f"     {', '.join(filter(None, (card, where.field, where.element)))}: {issue.evidence}"
