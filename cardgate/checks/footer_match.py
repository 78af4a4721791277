"""Slides of a post that have the same footer data have the same footer."""

import difflib
from dataclasses import replace

import msgspec

from cardgate.checks.check import Check, Reading
from cardgate.checks.lineup import Lineup, Member
from cardgate.checks.passages import quoted
from cardgate.measure.footer import drift
from cardgate.results import Finding

NEAR_MISS = 0.85  # with no data to go by, footers this alike were meant to be the same
_MOST_COMPARED = 32  # slides, spread over the post


def measure(lineup: Lineup) -> Reading | None:
    member, most = lineup.member, lineup.limits.max_footer_drift
    others = [other for other in lineup.others if other.footer]
    others = others[:: len(others) // _MOST_COMPARED + 1]
    if member.footer_waived or not (member.footer or others):
        return None
    if not member.footer:
        message = (
            f"It has no footer, though slide {others[0].card.number} has. "
            'Add it, or opt out with <meta name="card-footer" content="none">.'
        )
        return Reading(1, "at most", most, "em", [Finding("", "P2", message, element="footer")])
    fields = {name for each in (member, *others) for name in each.footer_fields}
    peers = [
        (drift(member.footer, each.footer), each) for each in others if each.footer and _alike(member, each, fields)
    ]
    differing = [pair for pair in peers if pair[0] > most]
    if 2 * len(differing) <= len(peers):  # it is with the majority, and the odd ones answer for themselves
        return Reading(max((change for change, _ in peers if change <= most), default=0), "at most", most, "em")
    change, other = differing[0]
    assert other.footer
    theirs = f"slide {other.card.number}'s"
    same_text = other.footer.text == member.footer.text
    fault = (
        f"is shaped unlike {theirs}, by {change:g} em"
        if same_text
        else f"differs from {theirs} {quoted(other.footer.text)}"
    )
    message = f"The footer {quoted(member.footer.text)} {fault}. Print it from the same data, in the same style."
    finding = Finding("", "P2", message, member.footer.text, member.footer.box, element="footer")
    return Reading(change, "at most", most, "em", [finding])


def _alike(a: Member, b: Member, fields: set[str]) -> bool:
    assert a.footer and b.footer
    if a.card.printed or b.card.printed:
        return all(a.card.printed.get(name) == b.card.printed.get(name) for name in fields)
    return (
        a.footer.text == b.footer.text
        or difflib.SequenceMatcher(None, a.footer.text, b.footer.text).ratio() >= NEAR_MISS
    )


def spoil(lineup: Lineup) -> Lineup:
    """The card stands beside a twin whose footer has one more digit."""
    member = lineup.member
    if not member.footer:
        return lineup
    card = msgspec.structs.replace(member.card, printed={"frame.footer": member.footer.text})
    twin = replace(member, card=card, footer=msgspec.structs.replace(member.footer, text=f"{member.footer.text}0"))
    return replace(lineup, member=replace(member, card=card), others=(twin,))


CHECK = Check("footer-match", 1, measure, spoil, "A footer that is wrong in the same way on every slide.", True)
