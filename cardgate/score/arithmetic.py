"""From readings to scores, dimensions, a composite and ranked fixes."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean

from msgspec.structs import asdict, replace

from cardgate.config.score import Criterion, Scoring, Weights
from cardgate.model.results import CardResult
from cardgate.score.document import BEST, MOST_ISSUES, CardScore, Dimension, Issue, IssueLocation, Mark
from cardgate.score.readings import Absent, Measured, Observed

READY = 75


def level(criterion: Criterion, value: float) -> int:
    """The number of limits that the value reaches."""
    return sum(value >= limit if _rising(criterion) else value <= limit for limit in criterion.limits)


def _rising(criterion: Criterion) -> bool:
    return criterion.limits[0] < criterion.limits[-1]


def weigh(marks: Iterable[Mark], weights: Weights) -> tuple[tuple[Dimension, ...], float | None, float]:
    """The dimensions, the composite and its coverage."""
    scores: dict[str, list[int]] = {}
    for mark in marks:
        if mark.score is not None:
            scores.setdefault(mark.dimension, []).append(mark.score)
    weight = asdict(weights)
    means = {name: fmean(each) * 100 / BEST for name, each in scores.items()}
    covered = sum(weight[name] for name in means)
    composite = round(sum(weight[name] * mean for name, mean in means.items()) / covered, 2) if covered else None
    dimensions = (Dimension(name, weight[name], round(means[name], 2) if name in means else None) for name in weight)
    return tuple(dimensions), composite, round(covered / 100, 4)


def rank(issues: Iterable[Issue], attempted: Collection[str] = ()) -> tuple[Issue, ...]:
    """A fix that several cards need is listed once, with the worst of them."""
    ordered = sorted(issues, key=lambda issue: (-issue.priority, not issue.blocker))
    cards = Counter(issue.fix_hash for issue in ordered)
    worst: dict[str, Issue] = {}
    for issue in ordered:
        if issue.fix_hash not in attempted:
            worst.setdefault(issue.fix_hash, issue)
    return tuple(replace(issue, cards=cards[issue.fix_hash]) for issue in list(worst.values())[:MOST_ISSUES])


def score_card(
    result: CardResult,
    template: str,
    readings: Mapping[str, Observed],
    config: Scoring,
    attempted: Collection[str] = (),
) -> tuple[CardScore, Sequence[Issue]]:
    """The card's score, and all of its issues. `config` is the effective one."""
    marks, issues = [], []
    for name, criterion in config.criteria.items():
        reading = readings[criterion.measurement]
        if isinstance(reading, Absent):
            marks.append(Mark(name, criterion.dimension, reading.status, reading.reason))
            continue
        score = level(criterion, reading.value)
        marks.append(Mark(name, criterion.dimension, "scored", reading.evidence, reading.value, score, BEST - score))
        if score < BEST:
            where = IssueLocation(result.id, result.source, template, reading.element, reading.field, reading.box)
            issues.append(_issue(name, config, reading, score, where))
    dimensions, composite, coverage = weigh(marks, config.weights)
    blockers = tuple(issue.criterion for issue in issues if issue.blocker)
    card = CardScore(
        id=result.id,
        composite=composite,
        coverage=coverage,
        ship_ready=result.verdict == "pass" and not blockers and (composite or 0) >= READY,
        gate=result.verdict,
        gate_findings=tuple(finding.message for finding in result.findings if finding.priority != "P3"),
        blockers=blockers,
        dimensions=dimensions,
        top_issues=rank(issues, attempted),
        criteria=tuple(marks),
    )
    return card, issues


def _issue(name: str, config: Scoring, reading: Measured, score: int, where: IssueLocation) -> Issue:
    criterion, severity = config.criteria[name], BEST - score
    goal = f"{'at least' if _rising(criterion) else 'at most'} {criterion.limits[-1]:g}"
    # No number, box or copy goes into the hash: only what to change, and where.
    identity = "\0".join((name, where.template, where.element))
    return Issue(
        criterion=name,
        dimension=criterion.dimension,
        severity=severity,
        priority=getattr(config.weights, criterion.dimension) * severity,
        blocker=criterion.blocking and score == 0,
        evidence=f"{reading.evidence} That scores {score} of {BEST} ({criterion.anchors[score]}). Aim for {goal}.",
        location=where,
        fix=criterion.fix,
        fix_hash=hashlib.sha256(identity.encode()).hexdigest()[:12],
    )
