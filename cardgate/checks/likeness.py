"""What the baseline and reference checks share: one comparison, put into words."""

from dataclasses import replace

import msgspec

from cardgate.checks.check import Reading
from cardgate.checks.standards import Expected
from cardgate.checks.subject import Subject
from cardgate.measure.difference import Region, allowed, bounds, compare, regions, spoiled
from cardgate.measure.restyling import Restyled, culprits, occupants, restyled
from cardgate.model.results import Box, Finding

UNIT = "changed pixels"

_MOST_REGIONS = 5
_MOST_NAMED = 3  # elements in a region, and styles of an element


def likeness(subject: Subject, expected: Expected, cure: str) -> Reading:
    rule = subject.standards.comparison
    difference = compare(expected.pixels, subject.image, rule, expected.masks(subject.survey))
    count, pixels = difference.count, difference.changed.size
    budget = allowed(rule, pixels)
    details: dict[str, float | str] = {"ratio": count / pixels, "largest_difference": difference.largest}
    if count:
        details["bounds"] = " ".join(map(str, bounds(difference.changed)))
    if count <= budget:
        return Reading(count, "at most", budget, UNIT, details=details)
    changed = restyled(expected.sidecar.elements, subject.survey.elements) if expected.sidecar else []
    told: set[str] = set()
    worst, *others = (_finding(subject, changed, region, told) for region in regions(difference.changed, _MOST_REGIONS))
    total = (
        f"It differs from {expected.name} in {count:,} of {pixels:,} pixels ({100 * count / pixels:.2g}%), "
        f"by up to {difference.largest} levels, and {budget:,} may differ."
    )
    first = msgspec.structs.replace(worst, message=f"{total} {worst.message} {cure}")
    return Reading(count, "at most", budget, UNIT, [first, *others], details)


def over_budget(subject: Subject, expected: object) -> Subject:
    assert isinstance(expected, Expected)
    return replace(
        subject, image=spoiled(expected.pixels, subject.standards.comparison, expected.masks(subject.survey))
    )


def dimensions(subject: Subject, expected: Expected) -> tuple[str, str]:
    """The card's and the expected image's."""
    ours, theirs = (f"{image.shape[1]}x{image.shape[0]}" for image in (subject.image, expected.pixels))
    return ours, theirs


def _finding(subject: Subject, changed: list[Restyled], region: Region, told: set[str]) -> Finding:
    """`told` gathers the changes that have been spelled out, so that each is said once."""
    causes = culprits(changed, region.box)[:_MOST_NAMED]
    elements = [cause.element for cause in causes] or occupants(subject.survey.elements, region.box)[:_MOST_NAMED]
    spelled = {f"{each.element.selector} ({', '.join(each.changes[:_MOST_NAMED])})": each.element for each in causes}
    named = [element.selector if words in told else words for words, element in spelled.items()]
    told.update(spelled)
    within = ", ".join(dict.fromkeys(named or [element.selector for element in elements]))
    noun = "pixel" if region.count == 1 else "pixels"
    message = f"{region.count:,} {noun} changed at {_place(region.box)}{within and f', in {within}'}."
    if not elements:
        return Finding("", "P2", message, box=region.box)
    words = elements[0].styles.get("text", "").strip('"')
    return Finding("", "P2", message, words, region.box, element=elements[0].selector)


def _place(box: Box) -> str:
    return f"x {box[0]}-{box[2]}, y {box[1]}-{box[3]}"
