"""Folds a card's findings into one for each cause."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from cardgate.checks.passages import quoted
from cardgate.measure.leftovers import FENCE
from cardgate.model.results import Cure, Finding
from cardgate.model.trials import ProvenCut, Remedy

_LOSSES = ("fit", "truncated", "clipped", "off-frame", "margins", "overflow", "overlap", "spill", "covered", "contrast")
_ECHOES = ("blank", "order", "footer", "frame-text", "footer-match")  # they also fail when a loss takes their text
_FIRST_SENTENCE = re.compile(r'(?:"[^"]*"|[^"])*?\.(?= [A-Z]|$)')
OF_LENGTH = frozenset((*_LOSSES, *_ECHOES))


def by_cause(findings: Sequence[Finding], remedy: Remedy | None, place: Callable[[Finding], Finding]) -> list[Finding]:
    faults = [each for each in findings if each.priority != "P3"]
    advice = [each for each in findings if each.priority == "P3"]
    symptoms = [each for each in faults if each.check in OF_LENGTH]
    losses = [each for each in symptoms if each.check in _LOSSES]
    if fence := next((each for each in faults if each.check == "leftovers" and FENCE in each.message), None):
        pushed = [each for each in faults if each.check in OF_LENGTH or each.check == "size"]
        return [_with(fence, pushed), *(each for each in faults if each is not fence and each not in pushed), *advice]
    if remedy and remedy.cuts and losses:
        cured = [
            each for each in symptoms if each.check != "footer-match" or any(s.check == "footer" for s in symptoms)
        ]
        others = [each for each in faults if each not in cured]
        return [
            *map(place, _too_long(remedy, [*losses, *(each for each in cured if each not in losses)])),
            *others,
            *advice,
        ]
    groups: dict[object, list[Finding]] = {}
    for number, each in enumerate(faults):
        follows = losses[0] if losses and each.check in _ECHOES and _follows(each, symptoms) else each
        groups.setdefault((follows.field or follows.element or number) if follows in losses else number, []).append(
            each
        )
    folded = [sorted(group, key=lambda each: each not in losses) for group in groups.values()]
    causes = [_with(first, rest) for first, *rest in folded]
    if remedy and remedy.shrink and causes:
        causes[0] = place(replace(causes[0], message=f"{causes[0].sentence} {_shrinking(remedy)}"))
    return [*causes, *advice]


def _follows(echo: Finding, symptoms: Sequence[Finding]) -> bool:
    """A footer can be hidden or differ, and items can be out of order, with no glyph lost."""
    if echo.check == "footer-match":
        return any(each.check == "footer" and each.box for each in symptoms)
    if echo.check == "frame-text":
        return any(each.field == echo.field for each in symptoms if each.check in _LOSSES)
    return echo.check == "blank" or (echo.check == "footer" and bool(echo.box))


def _with(cause: Finding, consequences: Sequence[Finding]) -> Finding:
    return replace(cause, consequences=tuple(consequences))


def _too_long(remedy: Remedy, symptoms: list[Finding]) -> list[Finding]:
    own: dict[ProvenCut, list[Finding]] = {cut: [] for cut in remedy.cuts}
    for symptom in symptoms:
        own[next((cut for cut in remedy.cuts if _is_about(symptom, cut)), remedy.cuts[0])].append(symptom)
    findings = []
    for cut, seen in own.items():
        first = (seen or symptoms)[0]
        sentences = [
            f"{quoted(' '.join(cut.text.split()))} is too long.",
            f"Shorten it from {len(cut.text)} to {cut.characters} characters.",
        ]
        if others := [each.field or each.element for each in remedy.cuts if each != cut]:
            sentences.append(f"Shorten {' and '.join(dict.fromkeys(others))} too.")
        if cut.text.count("\xa0") > 1:
            sentences.append("No-break spaces join its words, so try ordinary spaces first.")
        if remedy.shrink and cut == remedy.cuts[0]:
            sentences.append(_shrinking(remedy))
        if seen:
            sentences.append(f"As it is: {_observed(first)}")
        cure = Cure(cut.field or cut.element, cut.characters)
        consequences = tuple(replace(each, message=_observed(each), sentence=_observed(each)) for each in seen)
        findings.append(
            Finding(
                first.check,
                first.priority,
                " ".join(sentences),
                cut.text,
                cut.box,
                cut.field,
                cut.element,
                cure=cure,
                consequences=consequences,
            )
        )
    return findings


def _shrinking(remedy: Remedy) -> str:
    return f"Or let the text shrink: it passes with `shrink = {remedy.shrink:g}` under `[templates.{remedy.template}]`."


def _observed(symptom: Finding) -> str:
    """Its first sentence, without the cure that it guessed."""
    found = _FIRST_SENTENCE.match(symptom.sentence)
    return found[0] if found else symptom.sentence


def _is_about(symptom: Finding, cut: ProvenCut) -> bool:
    return symptom.field == cut.field if cut.field else symptom.element == cut.element
