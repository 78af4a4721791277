"""Runs each check and its control, and derives the verdict. No file, clock or browser.

`measure` turns a card's evidence into numbers, `check_card` runs the checks on that card alone, and `decide_post` adds
those that compare its slides. `decide` is the only place where a number becomes a pass.
"""

import dataclasses
import functools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from cardgate import VERSION
from cardgate.causes import by_cause
from cardgate.checks.advice import ADVICE
from cardgate.checks.check import Check, Reading, Undecided
from cardgate.checks.margins import BAND_GAP, MARGIN
from cardgate.checks.order import declared_orders, item_boxes
from cardgate.checks.post_context import PostContext, SlideSummary
from cardgate.checks.registry import CHECKS
from cardgate.checks.specimen import specimen
from cardgate.checks.standards import Standards
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import find_bands
from cardgate.measure.pixels import decode
from cardgate.model.cards import BadPost, Card, Place
from cardgate.model.errors import UnverifiedError
from cardgate.model.evidence import Evidence
from cardgate.model.results import (
    NOT_VERIFIED,
    SCHEMA_VERSION,
    Allowance,
    Bound,
    CardResult,
    CheckResult,
    Document,
    Finding,
    Layout,
    Report,
    SignOff,
    Summary,
    Verdict,
)
from cardgate.model.settings import Limits
from cardgate.model.trials import Remedy

S = TypeVar("S")
Trial: TypeAlias = tuple[CheckResult, list[Finding]]

TOOL = f"cardgate {VERSION}"


class CheckedCard(Struct, frozen=True):
    """A card that has had every check but those of its post."""

    result: CardResult
    summary: SlideSummary | None = None  # None if it could not be measured
    limits: Limits = Limits()
    sign_off: SignOff | None = None
    sign_off_problem: str = ""
    remedy: Remedy | None = None


def measure(card: Card, evidence: Evidence, limits: Limits, standards: Standards) -> Subject:
    seen = evidence.observation
    image, stencil = decode(evidence.image, "its image"), decode(evidence.stencil, "its stencil")
    if image.shape != stencil.shape:
        raise UnverifiedError("its image and stencil differ in size. Render it again.")
    subject = Subject.measured(card, limits, image, stencil, seen.survey)
    return dataclasses.replace(
        subject, steps=seen.steps, standards=standards, environment=seen.environment, blind=seen.blind
    )


def check_card(subject: Subject, image_bytes: int) -> CheckedCard:
    card, limits, signed = subject.card, subject.limits, subject.standards.sign_off
    sign_off, problem = (None, signed.reason) if isinstance(signed, Undecided) else (signed, "")
    if subject.survey.stencil_moved:  # it proves nothing, though a person can still look at the image
        reason = "its text moved between the image and the stencil. Let it come to rest, then set cardReady."
        return CheckedCard(unverified(card, "evidence", reason), None, limits, sign_off, problem)
    once_a_run = functools.partial(specimen_control, specimen, limits)
    trials = [
        _unless_blind(check, run_check(check, subject, once_a_run), subject.blind)
        for check in CHECKS
        if check.scope == "card"
    ]
    advice = [replace(found, check=each.id) for each in ADVICE if (found := next(each.advise(subject), None))]
    result = with_trials(_unchecked(card), trials, functools.partial(_placed, card), advice)
    result = replace(
        result,
        findings=(*result.findings, *(Finding("input", "P3", note) for note in card.notes)),
        allowances=(
            *subject.survey.allowances,
            *(Allowance(check, field, "post") for field, checks in card.allow.items() for check in checks),
        ),
        layout=_layout(subject),
    )
    return CheckedCard(result, replace(subject.summary, bytes=image_bytes), limits, sign_off, problem)


def decide_post(cards: Sequence[CheckedCard]) -> list[CardResult]:
    """The final results of one post's cards, which come size by size."""
    results = []
    for _, group in groupby(cards, lambda card: card.result.viewport):
        slides = list(group)
        for slide in slides:
            result = slide.result
            if slide.summary:
                others = tuple(other.summary for other in slides if other.summary and other is not slide)
                context = PostContext(slide.summary, others, slide.limits)
                trials = [run_check(check, context) for check in CHECKS if check.scope == "post"]
                place = functools.partial(_placed, slide.summary.card)
                result = with_trials(result, trials, place)
                remedy = slide.remedy if slide.remedy and slide.remedy.limits == slide.limits else None
                result = replace(result, findings=tuple(by_cause(result.findings, remedy, place)))
            result = replace(result, findings=tuple(sorted(result.findings, key=lambda finding: finding.priority)))
            results.append(_signed(result, slide) if result.verdict == "unverified" else result)
    return results


def conclude(cards: Sequence[CardResult], documents: Sequence[Document] = (), notes: Sequence[str] = ()) -> Report:
    count = Counter(card.verdict for card in cards)
    summary = Summary(count["pass"], count["fail"], count["unverified"])
    return Report(SCHEMA_VERSION, TOOL, worst(count), summary, tuple(cards), tuple(documents), tuple(notes))


def decide(measurement: float, bound: Bound, threshold: float) -> Verdict:
    return "pass" if (measurement <= threshold if bound == "at most" else measurement >= threshold) else "fail"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Nothing at all is unverified, never a pass."""
    seen = set(verdicts)
    return "fail" if "fail" in seen else "pass" if seen == {"pass"} else "unverified"


def card_verdict(results: Iterable[CheckResult]) -> Verdict:
    return worst(result.outcome for result in results)


def final_verdict(card: CardResult) -> Verdict:
    """A sign-off clears only what is unverified, and only the very image that was signed for."""
    verdict = card_verdict(card.results)
    signed = card.image and card.sign_off and card.sign_off.sha256 == card.sha256
    return "pass" if signed and verdict == "unverified" else verdict


def run_check(check: Check[S], subject: S, once_a_run: Callable[[Check[S]], Verdict] | None = None) -> Trial | None:
    """One check, and its control through the very same function. None if it has nothing to measure here."""
    answer = check.measure(subject)
    if answer is None:
        return None
    if isinstance(answer, Undecided):
        return _undecided(check, answer.reason, None)
    outcome = decide(answer.measurement, answer.bound, answer.threshold)
    proof: Verdict | None = None
    if not check.on_every_card and once_a_run:
        proof = once_a_run(check)
    elif outcome == "pass":  # a check that has just failed this card needs no proof that it can
        proof = _control(check, subject)
    if outcome == "pass" and proof != "fail":
        reason = (
            f"the {check.id} check did not fail its broken control, so its pass proves nothing. Restore its threshold."
        )
        return _undecided(check, reason, proof)
    measured = (answer.measurement, answer.bound, answer.threshold, answer.unit)
    result = CheckResult(check.id, check.version, outcome, *measured, proof, "", check.uncertain, answer.details)
    # What a check tolerates is advice: a card that passes has no failing finding.
    return result, [
        replace(finding, check=check.id, priority="P3" if outcome == "pass" else finding.priority)
        for finding in answer.findings
    ]


@functools.lru_cache(1024)
def specimen_control(specimen: Callable[[Limits], S], limits: Limits, check: Check[S]) -> Verdict:
    """Run once for each set of thresholds."""
    return _control(check, specimen(limits))


def with_trials(
    result: CardResult,
    trials: Iterable[Trial | None],
    place: Callable[[Finding], Finding],
    advice: Iterable[Finding] = (),
) -> CardResult:
    done = [trial for trial in trials if trial]
    new = map(place, [*(finding for _, findings in done for finding in findings), *advice])
    results = (*result.results, *(each for each, _ in done))
    return replace(result, verdict=card_verdict(results), results=results, findings=(*result.findings, *new))


def placed(finding: Finding, place: Place, viewport: str = "") -> Finding:
    where = ", ".join(filter(None, (str(place), finding.field, viewport)))
    return replace(finding, message=f"{where}: {finding.message}", place=place, sentence=finding.message)


def unverified(card: Card, stage: str, reason: str) -> CardResult:
    trial = CheckResult(stage, 1, "unverified", reason=reason), [Finding(stage, "P1", NOT_VERIFIED + reason)]
    return with_trials(_unchecked(card), [trial], functools.partial(_placed, card))


def unreadable(name: str, reason: str) -> CardResult:
    """A folder or file that should have held evidence."""
    results = (CheckResult("evidence", 1, "unverified", reason=reason),)
    return CardResult(name, name, None, card_verdict(results), (Finding("evidence", "P1", reason),), results, name)


def rejected(name: str, stage: str, messages: Sequence[str]) -> CardResult:
    """Something that failed before there was a card to measure."""
    results = (CheckResult(stage, 1, decide(len(messages), "at most", 0), len(messages), "at most", 0, "errors"),)
    findings = tuple(Finding(stage, "P1", message) for message in messages)
    return CardResult(name, name, None, card_verdict(results), findings, results, name)


def bad_input(post: BadPost) -> CardResult:
    result = (
        unreadable(post.id, post.message) if post.unreachable else rejected(post.id, "input", post.message.split("\n"))
    )
    return replace(result, source=post.source, date=post.date)


def _control(check: Check[S], subject: S) -> Verdict:
    """The check's answer on spoiled evidence. No answer is not a failure."""
    answer = check.measure(check.spoil(subject))
    return decide(answer.measurement, answer.bound, answer.threshold) if isinstance(answer, Reading) else "unverified"


def _unless_blind(check: Check[S], trial: Trial | None, blind: tuple[str, ...]) -> Trial | None:
    if check.id not in blind or not trial or trial[0].outcome != "pass":
        return trial
    reason = (
        f"the {check.id} check missed the fault on a card that is broken on purpose, so it does not work with this "
        "browser and these fonts. Upgrade cardgate, or use another build of Chromium."
    )
    return _undecided(check, reason, "pass")


def _undecided(check: Check[S], reason: str, proof: Verdict | None) -> Trial:
    result = CheckResult(check.id, check.version, "unverified", control=proof, reason=reason, uncertain=check.uncertain)
    return result, [Finding(check.id, "P1", NOT_VERIFIED + reason)]


def _placed(card: Card, finding: Finding) -> Finding:
    return placed(finding, card.place(finding.field), str(card.size))


def _unchecked(card: Card) -> CardResult:
    return CardResult(
        id=card.id,
        source=card.source,
        image=None,
        verdict=card_verdict(()),
        findings=(),
        results=(),
        post=card.post,
        slide=card.number,
        viewport=str(card.size),
        row=card.row,
        date=card.date,
        caption=card.caption,
        alt=card.alt,
    )


def _signed(result: CardResult, card: CheckedCard) -> CardResult:
    """An unverified card under its sign-off. The results stay as they were measured."""
    note = card.sign_off_problem
    if card.sign_off:
        signed = replace(result, sign_off=card.sign_off)
        note = f"{result.id}: its sign-off is void, since the image has changed."
        if final_verdict(signed) == "pass":
            advice = tuple(replace(finding, priority="P3") for finding in result.findings)
            result = replace(signed, verdict=final_verdict(signed), findings=advice)
            note = f"{result.id} was signed off by {card.sign_off.by}: {card.sign_off.reason}"
    return replace(result, findings=(*result.findings, Finding("sign-off", "P3", note))) if note else result


def _layout(subject: Subject) -> Layout:
    visibility, limits, footer = subject.visibility, subject.limits, subject.summary.footer
    height, width = subject.image.shape[:2]
    top, right, bottom, left = zone = subject.card.target.safe_zone
    bands = find_bands(visibility.ink[visibility.shown], limits[BAND_GAP] * subject.scale)
    return Layout(
        margin=limits[MARGIN] * subject.scale,
        bands=tuple(band.box for band in bands),
        orders=tuple(
            tuple(filter(None, item_boxes(subject, order))) for order in declared_orders(subject.survey.items)
        ),
        footer=footer.box if footer else None,
        safe_zone=(left, top, width - right, height - bottom) if any(zone) else None,
    )
