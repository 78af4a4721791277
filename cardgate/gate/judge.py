"""Puts a card through every check: first alone, with its pixels, then beside the other slides of its post."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from cardgate.cards import Card
from cardgate.checks.advice import advise
from cardgate.checks.catalogue import CARD_CHECKS, POST_CHECKS
from cardgate.checks.lineup import Lineup, Member
from cardgate.checks.order import declared_orders, item_boxes
from cardgate.checks.specimen import specimen
from cardgate.checks.subject import Subject
from cardgate.config.gate import Thresholds
from cardgate.errors import UnverifiedError
from cardgate.evidence import Evidence
from cardgate.gate.decide import card_verdict
from cardgate.gate.trial import run_check, specimen_control
from cardgate.gate.unmeasured import about
from cardgate.measure.bands import find_bands
from cardgate.measure.footer import Footer, fingerprint
from cardgate.measure.pixels import decode
from cardgate.results import CardResult, CheckResult, Finding, Layout, StoredFile


@dataclass(frozen=True)
class Judged:
    result: CardResult
    member: Member
    limits: Thresholds
    by_products: tuple[StoredFile, ...] = ()


class UnprovenError(UnverifiedError):
    """The evidence is intact, but proves nothing. A person can still look at the image."""


def subject_of(card: Card, evidence: Evidence, limits: Thresholds) -> Subject:
    survey = evidence.observation.survey
    image, stencil = decode(evidence.image, "its image"), decode(evidence.stencil, "its stencil")
    if image.shape != stencil.shape:
        raise UnverifiedError("its image and stencil differ in size. Render it again.")
    if survey.stencil_moved:
        raise UnprovenError(
            "its text moved between the image and the stencil. Let it come to rest, then set cardReady."
        )
    return Subject.measured(card, limits, image, stencil, survey, evidence.observation.steps)


def judge_alone(subject: Subject, file_bytes: int) -> Judged:
    card, limits = subject.card, subject.limits
    once_a_run = functools.partial(specimen_control, specimen, limits)
    trials = [trial for check in CARD_CHECKS if (trial := run_check(check, subject, once_a_run))]
    notes = [Finding("input", "P3", note) for note in card.notes]
    footer = fingerprint(subject.sight, card.size.scale, card.number, card.count)
    result = amended(about(card, (), ()), card, trials, advise(subject))
    result = replace(
        result,
        findings=(*result.findings, *notes),
        allowances=tuple(subject.survey.allowances),
        layout=_layout(subject, footer),
    )
    return Judged(result, Member(card, footer, subject.survey.footer == "waived", file_bytes), limits)


def judge_together(slides: Sequence[Judged]) -> list[CardResult]:
    """`slides` are one post's cards at one size."""
    results = []
    for slide in slides:
        lineup = Lineup(slide.member, tuple(other.member for other in slides if other is not slide), slide.limits)
        trials = [trial for check in POST_CHECKS if (trial := run_check(check, lineup))]
        results.append(amended(slide.result, slide.member.card, trials))
    return results


def amended(
    result: CardResult, card: Card, trials: list[tuple[CheckResult, list[Finding]]], advice: Iterable[Finding] = ()
) -> CardResult:
    new = [*(finding for _, findings in trials for finding in findings), *advice]
    placed = [
        replace(each, message=f"{', '.join(filter(None, (card.place, each.field, str(card.size))))}: {each.message}")
        for each in new
    ]
    findings = sorted((*result.findings, *placed), key=lambda finding: finding.priority)
    results = (*result.results, *(each for each, _ in trials))
    return replace(result, verdict=card_verdict(results), results=results, findings=tuple(findings))


def _layout(subject: Subject, footer: Footer | None) -> Layout:
    sight, limits = subject.sight, subject.limits
    height, width = subject.image.shape[:2]
    top, right, bottom, left = zone = subject.card.target.safe_zone
    orders = declared_orders(subject.survey.items)
    return Layout(
        margin=limits.margin * subject.scale,
        bands=tuple(band.box for band in find_bands(sight.ink[sight.shown], limits.band_gap * subject.scale)),
        orders=tuple(tuple(filter(None, item_boxes(subject, order))) for order in orders),
        footer=footer.box if footer else None,
        safe_zone=(left, top, width - right, height - bottom) if any(zone) else None,
    )
