"""The card looks as it did when it was approved."""

import shlex

from cardgate.checks.check import Answer, Check, Reading, Undecided
from cardgate.checks.held import Expected, Held, other_environment
from cardgate.checks.likeness import dimensions, likeness, over_budget
from cardgate.results import Finding


def measure(held: Held) -> Answer:
    card, expected = held.member.card, held.baseline
    approve = f"`cardgate approve {shlex.quote(card.id)} --confirm`"
    if expected is None and card.baseline:
        return Undecided(f"it has no baseline. Look at it, then run {approve}.")
    if not isinstance(expected, Expected):
        return expected
    assert expected.sidecar
    differing = list(other_environment(expected.sidecar.environment, held.environment).values())
    if expected.sidecar.pixel_ratio != card.size.scale:
        differing.append(f"pixel_ratio ({expected.sidecar.pixel_ratio} then, {card.size.scale} now)")
    if differing:
        return Undecided(
            f"its baseline is from another environment: {', '.join(differing)}. Render it there, or run {approve}."
        )
    cure = f"Undo the change, or run {approve}."
    now, then = dimensions(held, expected)
    if now != then:
        finding = Finding("", "P2", f"It is {now}, but was approved at {then}. {cure}")
        return Reading(1, "at most", 0, "size changes", [finding])
    return likeness(held, expected, cure)


def spoil(held: Held) -> Held:
    return over_budget(held, held.baseline)


CHECK = Check("baseline", 1, measure, spoil, "Masked areas, and a fault that was approved.", True)
