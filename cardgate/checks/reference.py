"""The card looks like the designer's image."""

from cardgate.checks.check import Answer, Check, Undecided
from cardgate.checks.likeness import dimensions, likeness, over_budget
from cardgate.checks.standards import Expected
from cardgate.checks.subject import Subject
from cardgate.model.errors import UnverifiedError


def measure(subject: Subject) -> Answer:
    expected = subject.standards.reference
    if not isinstance(expected, Expected):
        return expected
    try:
        ours, theirs = dimensions(subject, expected)
    except UnverifiedError as error:
        return Undecided(str(error))
    if ours != theirs:
        return Undecided(f"its reference {expected.name} is {theirs}, and nothing is scaled. Export it at {ours}.")
    return likeness(subject, expected, "Match the design, or set a budget under [comparison].")


def spoil(subject: Subject) -> Subject:
    return over_budget(subject, subject.standards.reference)


CHECK = Check(
    id="reference",
    title="Differs from the design",
    measure=measure,
    spoil=spoil,
    uncertain="Masked areas, and the reference's colour profile.",
    on_every_card=True,
)
