"""Slides of a post that have the same template and footer data have the same footer."""

import difflib

from msgspec.structs import replace

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import quoted
from cardgate.checks.post_context import PostContext, SlideSummary
from cardgate.measure.footer import drift
from cardgate.model.results import Finding
from cardgate.model.settings import Share, Threshold

MAX_FOOTER_DRIFT = Threshold("max_footer_drift", 0.1, Share)  # em
NEAR_MISS = 0.85  # with no data to go by, footers this alike were meant to be the same
_MOST_COMPARED = 32  # slides, spread over the post


def measure(context: PostContext) -> Reading | None:
    slide, most = context.slide, context.limits[MAX_FOOTER_DRIFT]
    others = [other for other in context.others if other.footer and other.card.template == slide.card.template]
    others = others[:: len(others) // _MOST_COMPARED + 1]
    if slide.footer_waived or not (slide.footer or others):
        return None
    if not slide.footer:
        message = (
            f"It has no footer, though slide {others[0].card.number} has. "
            'Add it, or opt out with <meta name="card-footer" content="none">.'
        )
        return Reading(1, "at most", most, "em", [Finding("", "P2", message, element="footer")])
    fields = {name for each in (slide, *others) for name in each.footer_fields}
    peers = [(drift(slide.footer, each.footer), each) for each in others if each.footer and _alike(slide, each, fields)]
    differing = [pair for pair in peers if pair[0] > most]
    if 2 * len(differing) <= len(peers):  # it is with the majority, and the odd ones answer for themselves
        return Reading(max((change for change, _ in peers if change <= most), default=0), "at most", most, "em")
    change, other = differing[0]
    assert other.footer
    theirs = f"slide {other.card.number}'s"
    same_text = other.footer.text == slide.footer.text
    fault = (
        f"is shaped unlike {theirs}, by {change:g} em"
        if same_text
        else f"differs from {theirs} {quoted(other.footer.text)}"
    )
    message = f"The footer {quoted(slide.footer.text)} {fault}. Print it from the same data, in the same style."
    finding = Finding("", "P2", message, slide.footer.text, slide.footer.box, element="footer")
    return Reading(change, "at most", most, "em", [finding])


def _alike(a: SlideSummary, b: SlideSummary, fields: set[str]) -> bool:
    assert a.footer and b.footer
    if a.card.printed or b.card.printed:
        return all(a.card.printed.get(name) == b.card.printed.get(name) for name in fields)
    return (
        a.footer.text == b.footer.text
        or difflib.SequenceMatcher(None, a.footer.text, b.footer.text).ratio() >= NEAR_MISS
    )


def spoil(context: PostContext) -> PostContext:
    """The card stands beside a twin whose footer has one more digit."""
    slide = context.slide
    if not slide.footer:
        return context
    card = replace(slide.card, printed={"frame.footer": slide.footer.text})
    twin = replace(slide, card=card, footer=replace(slide.footer, text=f"{slide.footer.text}0"))
    return replace(context, slide=replace(slide, card=card), others=(twin,))


CHECK = Check(
    id="footer-match",
    title="Footers differ",
    scope="post",
    thresholds=(MAX_FOOTER_DRIFT,),
    measure=measure,
    spoil=spoil,
    uncertain="A footer that is wrong in the same way on every slide.",
    on_every_card=True,
)
