"""The footer is the one that was approved for its template, size and data."""

import dataclasses
import difflib
import shlex

from msgspec.structs import replace

from cardgate.checks.check import Answer, Check, Reading, Undecided
from cardgate.checks.footer_match import MAX_FOOTER_DRIFT, NEAR_MISS
from cardgate.checks.passages import quoted
from cardgate.checks.post_context import SlideSummary
from cardgate.checks.standards import ApprovedFooter, other_environment
from cardgate.checks.subject import Subject
from cardgate.measure.footer import drift
from cardgate.model.evidence import Environment
from cardgate.model.results import Finding

_TYPO = 2  # characters; a short footer with this few wrong is a near miss too


def approval(slide: SlideSummary, environment: Environment) -> ApprovedFooter:
    assert slide.footer
    data = {name: slide.card.printed[name] for name in sorted(slide.footer_fields)}
    return ApprovedFooter(slide.card.id, data, sorted(_given(slide)), environment, slide.footer)


def measure(subject: Subject) -> Answer:
    if not isinstance(subject.standards.footers, list):
        return subject.standards.footers
    slide, most = subject.summary, subject.limits[MAX_FOOTER_DRIFT]
    binding = [each for each in subject.standards.footers if _same_data(each, slide) or _near_miss(each, slide)]
    if not binding or slide.footer_waived:
        return None
    if not (footer := slide.footer):
        message = (
            f"It has no footer, though {quoted(binding[0].footer.text)} was approved for its template. Restore it."
        )
        return Reading(1, "at most", most, "em", [Finding("", "P2", message, element="footer")])
    approved = min(binding, key=lambda each: (drift(footer, each.footer), each.footer.text != footer.text))
    change = drift(footer, approved.footer)
    if change <= most:
        return Reading(change, "at most", most, "em")
    approve = f"run `cardgate approve {shlex.quote(slide.card.id)} --footer --confirm`."
    fault = f"differs from the approved {quoted(approved.footer.text)}"
    if approved.footer.text == footer.text:
        fault = f"is shaped unlike the approved one, by {change:g} em"
        differing = other_environment(approved.environment, subject.environment)
        if fields := ", ".join(differing[name] for name in ("platform", "fonts") if name in differing):
            return Undecided(f"its footer {fault}, which is from another environment: {fields}. Look, then {approve}")
    message = f"The footer {quoted(footer.text)} {fault}. Correct it, or {approve}"
    return Reading(change, "at most", most, "em", [Finding("", "P2", message, footer.text, footer.box, "", "footer")])


def _given(slide: SlideSummary) -> dict[str, str]:
    return {f"frame.{name}": value for name, value in slide.card.frame.items() if value} | slide.card.printed


def _same_data(approved: ApprovedFooter, slide: SlideSummary) -> bool:
    given = _given(slide)
    unchanged = all(given.get(name) == value for name, value in approved.data.items())
    return unchanged and set(slide.footer_fields) <= set(approved.given)


def _near_miss(approved: ApprovedFooter, slide: SlideSummary) -> bool:
    """A wrong digit in the data makes other data, and must not slip past for that."""
    if not slide.footer:
        return False
    ours, theirs = slide.footer.text, approved.footer.text
    matcher = difflib.SequenceMatcher(None, ours, theirs, autojunk=False)
    wrong = max(len(ours), len(theirs)) - sum(block.size for block in matcher.get_matching_blocks())
    return wrong <= _TYPO or matcher.ratio() >= NEAR_MISS


def spoil(subject: Subject) -> Subject:
    """The only approved footer is the card's own with one more digit."""
    own = approval(subject.summary, subject.environment)
    other = replace(own, footer=replace(own.footer, text=f"{own.footer.text}0"))
    return dataclasses.replace(subject, standards=replace(subject.standards, footers=[other]))


CHECK = Check(
    id="approved-footer",
    title="Not the approved footer",
    measure=measure,
    spoil=spoil,
    uncertain="The footer's colour, position and pictures.",
    on_every_card=True,
)
