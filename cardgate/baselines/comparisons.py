"""The pictures that show how a card differs from its baseline or reference."""

from collections.abc import Iterator

import msgspec

from cardgate.checks.standards import Expected
from cardgate.checks.subject import Subject
from cardgate.measure.difference import picture
from cardgate.model.cards import EXTENSIONS
from cardgate.model.results import CardResult, Comparison
from cardgate.store.files import sha256


def comparisons(subject: Subject, result: CardResult) -> Iterator[tuple[Comparison, Expected]]:
    """Each is named after all that goes into it, so that pictures from two runs never make up one set."""
    standards = subject.standards
    for each in result.results:
        expected = {"baseline": standards.baseline, "reference": standards.reference}.get(each.check)
        if each.measurement and isinstance(expected, Expected):
            inputs = (result.sha256, sha256(expected.data), standards.comparison, expected.masks(subject.survey))
            name = f"comparisons/{subject.card.stem}.{each.check}.{sha256(msgspec.json.encode(inputs))[:10]}"
            # By its content: the name of a reference is an author's text, and may end in anything.
            suffix = EXTENSIONS[{b"\xff\xd8": "jpeg", b"RI": "webp"}.get(expected.data[:2], "png")]
            yield (
                Comparison(each.check, f"{name}.expected.{suffix}", result.image or "", f"{name}.difference.png"),
                expected,
            )


def draw(subject: Subject, comparison: Comparison, expected: Expected) -> dict[str, bytes]:
    difference = picture(expected.pixels, subject.image, subject.standards.comparison, expected.masks(subject.survey))
    return {comparison.expected: expected.data, comparison.difference: difference}
