"""The card looks like the designer's image."""

from cardgate.checks.check import Answer, Check, Undecided
from cardgate.checks.held import Expected, Held
from cardgate.checks.likeness import dimensions, likeness, over_budget


def measure(held: Held) -> Answer:
    expected = held.reference
    if not isinstance(expected, Expected):
        return expected
    ours, theirs = dimensions(held, expected)
    if ours != theirs:
        return Undecided(f"its reference {expected.name} is {theirs}, and nothing is scaled. Export it at {ours}.")
    return likeness(held, expected, "Match the design, or set a budget under [comparison].")


def spoil(held: Held) -> Held:
    return over_budget(held, held.reference)


CHECK = Check("reference", 1, measure, spoil, "Masked areas, and the reference's colour profile.", True)
