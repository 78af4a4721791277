"""The footer is the one that was approved for its template, size and data."""

import difflib
import shlex
from dataclasses import replace

import msgspec

from cardgate.checks.check import Answer, Check, Reading, Undecided
from cardgate.checks.footer_match import NEAR_MISS
from cardgate.checks.held import ApprovedFooter, Held, other_environment
from cardgate.checks.lineup import Member
from cardgate.checks.passages import quoted
from cardgate.evidence import Environment
from cardgate.measure.footer import drift
from cardgate.results import Finding

_TYPO = 2  # characters; a short footer with this few wrong is a near miss too


def approval(member: Member, environment: Environment) -> ApprovedFooter:
    assert member.footer
    data = {name: member.card.printed[name] for name in sorted(member.footer_fields)}
    return ApprovedFooter(member.card.id, data, sorted(_given(member)), environment, member.footer)


def measure(held: Held) -> Answer:
    if not isinstance(held.footers, list):
        return held.footers
    member, most = held.member, held.limits.max_footer_drift
    binding = [each for each in held.footers if _same_data(each, member) or _near_miss(each, member)]
    if not binding or member.footer_waived:
        return None
    if not (footer := member.footer):
        message = (
            f"It has no footer, though {quoted(binding[0].footer.text)} was approved for its template. Restore it."
        )
        return Reading(1, "at most", most, "em", [Finding("", "P2", message, element="footer")])
    approved = min(binding, key=lambda each: (drift(footer, each.footer), each.footer.text != footer.text))
    change = drift(footer, approved.footer)
    if change <= most:
        return Reading(change, "at most", most, "em")
    approve = f"run `cardgate approve {shlex.quote(member.card.id)} --footer --confirm`."
    fault = f"differs from the approved {quoted(approved.footer.text)}"
    if approved.footer.text == footer.text:
        fault = f"is shaped unlike the approved one, by {change:g} em"
        differing = other_environment(approved.environment, held.environment)
        if fields := ", ".join(differing[name] for name in ("platform", "fonts") if name in differing):
            return Undecided(f"its footer {fault}, which is from another environment: {fields}. Look, then {approve}")
    message = f"The footer {quoted(footer.text)} {fault}. Correct it, or {approve}"
    return Reading(change, "at most", most, "em", [Finding("", "P2", message, footer.text, footer.box, "", "footer")])


def _given(member: Member) -> dict[str, str]:
    return {f"frame.{name}": value for name, value in member.card.frame.items() if value} | member.card.printed


def _same_data(approved: ApprovedFooter, member: Member) -> bool:
    given = _given(member)
    unchanged = all(given.get(name) == value for name, value in approved.data.items())
    return unchanged and set(member.footer_fields) <= set(approved.given)


def _near_miss(approved: ApprovedFooter, member: Member) -> bool:
    """A wrong digit in the data makes other data, and must not slip past for that."""
    if not member.footer:
        return False
    ours, theirs = member.footer.text, approved.footer.text
    matcher = difflib.SequenceMatcher(None, ours, theirs, autojunk=False)
    wrong = max(len(ours), len(theirs)) - sum(block.size for block in matcher.get_matching_blocks())
    return wrong <= _TYPO or matcher.ratio() >= NEAR_MISS


def spoil(held: Held) -> Held:
    """The footer gains a digit, with only itself approved."""
    member = held.member
    assert member.footer
    wrong = msgspec.structs.replace(member.footer, text=f"{member.footer.text}0")
    return replace(held, member=replace(member, footer=wrong), footers=[approval(member, held.environment)])


CHECK = Check("approved-footer", 1, measure, spoil, "The footer's colour, position and pictures.", True)
