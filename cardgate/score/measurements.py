"""Every measurement that a criterion can bind: first with a card's pixels at hand, then with its post's results."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from msgspec import Struct

from cardgate.checks.passages import passages, quoted
from cardgate.checks.subject import Subject
from cardgate.measure.pixels import Pixels, distance
from cardgate.measure.visibility import INK_DISTANCE
from cardgate.model.results import CardResult, CheckResult
from cardgate.redact import redact
from cardgate.score.lettering import OF_TEXT, count_words, read
from cardgate.score.readings import Absent, Measured, Measurer, Observed, counted
from cardgate.store.manifest import Capture

_STRIDE = 8
_FLAT_SHARE = 0.01  # one exact colour over this much of the card is a fill; photographs and gradients have few
_FILE_NAME = re.compile(r"\S+\.(png|jpe?g|webp|gif|svg)\b", re.IGNORECASE)


class Study(Struct, frozen=True):
    """The little that is kept of a card once its pixels have been measured."""

    readings: dict[str, Observed]
    traits: dict[str, str | int]  # what the slides of a post should have in common


def study(subject: Subject, capture: Capture) -> Study:
    readings = {name: measure(subject) for name, measure in _OF_SUBJECT.items()}
    return Study(readings | {name: measure(capture) for name, measure in _OF_CAPTURE.items()}, _traits(subject))


def read_slides(slides: Sequence[tuple[CardResult, Study | None]]) -> list[dict[str, Observed]]:
    """`slides` are one post's cards at one size."""
    traits = [each.traits for _, each in slides if each and each.traits]
    usual = {name: Counter(each[name] for each in traits).most_common(1)[0][0] for name in next(iter(traits), ())}
    return [_readings(result, each, usual if len(traits) > 1 else {}) for result, each in slides]


def _readings(result: CardResult, studied: Study | None, usual: dict[str, str | int]) -> dict[str, Observed]:
    if not studied:
        return dict.fromkeys(MEASUREMENTS, Absent("It has no evidence to measure.", "unavailable"))
    if any(each.check == "blank" and each.outcome == "fail" for each in result.results):
        # An empty card is light, tidy and free of errors, and deserves no credit for it.
        nothing: dict[str, Observed] = dict.fromkeys(MEASUREMENTS, Absent("Nothing is painted."))
        causes = [each.message for each in result.findings if each.priority != "P3"]
        return nothing | {"visible_text": Measured(0, " ".join(causes[:2]))}
    checked = {name: measure(result) for name, measure in _OF_RESULT.items()}
    return studied.readings | checked | {"odd_traits": _odd_traits(studied.traits, usual)}


def _traits(subject: Subject) -> dict[str, str | int]:
    glyphs, members = subject.visibility.glyphs, read(subject)
    if not len(members):
        return {}
    largest, smallest = (glyphs.runs[glyphs.run[members[pick(glyphs.em[members])]]] for pick in (np.argmax, np.argmin))
    footer = members[glyphs.where(lambda run: run.footer)[members]]
    return {
        "headline font": largest.family,
        "small print font": smallest.family,
        "small print size": round(smallest.font_size),
        "footer position": int(glyphs.box[footer, 3].max(initial=0)),
    }


def _odd_traits(traits: dict[str, str | int], usual: dict[str, str | int]) -> Observed:
    if not (traits and usual):
        return Absent("It has no other slide to be like.")
    odd = [name for name, value in traits.items() if value != usual[name]]
    return Measured(len(odd), f"It differs from the post's other slides in {', '.join(odd) or 'nothing'}.")


def _colours(subject: Subject) -> Observed:
    sample = subject.image[::_STRIDE, ::_STRIDE].reshape(-1, 3)
    _, first, counts = np.unique(sample.astype(np.int32) @ (1 << 16, 1 << 8, 1), return_index=True, return_counts=True)
    fills = sample[first[counts >= _FLAT_SHARE * len(sample)]]
    glyphs = subject.visibility.glyphs
    inks = sorted({glyphs.runs[run].color for run in np.unique(glyphs.run[read(subject)])} - {None}, key=str)
    distinct: list[Pixels] = []
    for colour in (*fills, *np.array(inks, np.uint8)):
        if not distinct or distance(np.array(distinct), colour).min() >= subject.limits[INK_DISTANCE]:
            distinct.append(colour)
    if not distinct:
        return Absent("It has no flat colour.")
    listed = ", ".join(f"#{colour.tobytes().hex()}" for colour in distinct[:12])
    return Measured(len(distinct), f"Its fills and text use {counted(len(distinct), 'distinct colour')}: {listed}.")


def _visible_text(subject: Subject) -> Observed:
    content, lost = subject.visibility.content, subject.lost()
    if not content.any():
        return Absent("It has no text.")
    if not lost.any():
        return Measured(100, "All of its text shows.")
    share, where = math.floor(1000 * (1 - lost.sum() / content.sum())) / 10, next(passages(subject, lost))
    return Measured.at(where, share, f"{share:g}% of its text shows. {where.quote} does not.")


def _alt_words(subject: Subject) -> Observed:
    alt = subject.card.alt
    count = count_words(_FILE_NAME.sub("", alt))
    evidence = f"Its alt text, {quoted(alt)}, has {counted(count, 'word')}." if alt else "It has no alt text."
    return Measured(count, evidence, field="alt")


def _console_errors(subject: Subject) -> Observed:
    survey = subject.survey
    thrown = f" One is {quoted(redact(survey.errors[0].message))}." if survey.errors else ""
    return Measured(survey.console_errors, f"The console has {counted(survey.console_errors, 'error')}.{thrown}")


def _unsettled(subject: Subject) -> Observed:
    moving = subject.visibility.glyphs.where(lambda run: run.animated)[subject.visibility.content]
    if subject.survey.settled:
        return Measured(0, "Its animations come to rest.") if moving.any() else Absent("None of its text moves.")
    share = round(100 * int(moving.sum()) / max(1, len(moving)))
    return Measured(max(1, share), f"A script or an animation had to be stopped, and {share}% of the text is animated.")


def _steps_done(subject: Subject) -> Observed:
    if not subject.steps:
        return Absent("It has no steps.")
    done, count = sum(step.done for step in subject.steps), len(subject.steps)
    return Measured(round(100 * done / count), f"{done} of its {counted(count, 'step')} could be done.")


def _kilobytes(capture: Capture) -> Observed:
    size = math.ceil(capture.image.bytes / 1000)
    return Measured(size, f"The image is {size:,} kB.")


def _assets(capture: Capture) -> Observed:
    """A card also lists the unused fonts that it declares, if an earlier card had the browser load them."""
    count = sum(asset.kind != "font" for asset in capture.assets)
    return Measured(count, f"It loads {counted(count, 'file')}, apart from fonts.")


def _failed_checks(result: CardResult) -> Observed:
    failed = [each.check for each in result.results if each.outcome == "fail"]
    finding = next((each for each in result.findings if each.check in failed and each.priority != "P3"), None)
    evidence = f"It fails {', '.join(failed) or 'no check'}."
    return Measured.at(finding, len(failed), f"{evidence} {finding.message}") if finding else Measured(0, evidence)


def _from_check(name: str, describe: Callable[[CheckResult], tuple[float, str]], result: CardResult) -> Observed:
    check = next((each for each in result.results if each.check == name), None)
    if not check:
        return Absent(f"It has no {name} to be compared with.")
    if check.outcome == "unverified":
        return Absent(f"Not verified: {check.reason}", "unavailable")
    value, evidence = describe(check)
    finding = next((each for each in result.symptoms if each.check == name), None)
    return Measured.at(finding, value, f"{evidence} {finding.message}") if finding else Measured(value, evidence)


def _difference(check: CheckResult) -> tuple[float, str]:
    """Images of two sizes have no ratio, and nothing in common."""
    share = float(f"{100 * float(check.details.get('ratio', 1)):.3g}")
    return share, f"{share:g}% of it differs from its {check.check}."


def _strays(check: CheckResult) -> tuple[float, str]:
    count = int(check.measurement or 0)
    return count, f"It has {counted(count, 'stray colour')}."


_OF_SUBJECT: dict[str, Measurer] = OF_TEXT | {
    "colours": _colours,
    "visible_text": _visible_text,
    "alt_words": _alt_words,
    "console_errors": _console_errors,
    "unsettled": _unsettled,
    "steps_done": _steps_done,
}
_OF_CAPTURE = {"kilobytes": _kilobytes, "assets": _assets}
_OF_RESULT: dict[str, Callable[[CardResult], Observed]] = {
    "failed_checks": _failed_checks,
    "reference_difference": partial(_from_check, "reference", _difference),
    "baseline_difference": partial(_from_check, "baseline", _difference),
    "stray_colours": partial(_from_check, "brand", _strays),
}
MEASUREMENTS = (*_OF_SUBJECT, *_OF_CAPTURE, *_OF_RESULT, "odd_traits")
