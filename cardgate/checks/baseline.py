"""The card looks as it did when it was approved."""

import shlex

from cardgate.checks.check import Answer, Check, Reading, Undecided
from cardgate.checks.likeness import dimensions, likeness, over_budget
from cardgate.checks.standards import Expected, other_environment
from cardgate.checks.subject import Subject
from cardgate.model.errors import UnverifiedError
from cardgate.model.results import Finding


def measure(subject: Subject) -> Answer:
    card, expected = subject.card, subject.standards.baseline
    approve = f"`cardgate approve {shlex.quote(card.id)} --confirm`"
    if expected is None and card.baseline:
        return Undecided(f"it has no baseline. Look at it, then run {approve}.")
    if not isinstance(expected, Expected):
        return expected
    assert expected.sidecar
    differing = list(other_environment(expected.sidecar.environment, subject.environment).values())
    if expected.sidecar.pixel_ratio != card.size.scale:
        differing.append(f"pixel_ratio ({expected.sidecar.pixel_ratio} then, {card.size.scale} now)")
    if differing:
        return Undecided(
            f"its baseline is from another environment: {', '.join(differing)}. Render it there, or run {approve}."
        )
    cure = f"Undo the change, or run {approve}."
    try:
        now, then = dimensions(subject, expected)
    except UnverifiedError as error:
        return Undecided(str(error))
    if now != then:
        finding = Finding("", "P2", f"It is {now}, but was approved at {then}. {cure}")
        return Reading(1, "at most", 0, "size changes", [finding])
    return likeness(subject, expected, cure)


def spoil(subject: Subject) -> Subject:
    return over_budget(subject, subject.standards.baseline)


CHECK = Check(
    id="baseline",
    title="Differs from the approved picture",
    measure=measure,
    spoil=spoil,
    uncertain="Masked areas, and a fault that was approved.",
    on_every_card=True,
)
