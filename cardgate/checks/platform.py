"""The post is within the hard limits of the platform that its preset names."""

from msgspec.structs import replace

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.post_context import PostContext
from cardgate.model.captions import TextLimits
from cardgate.model.cards import Target
from cardgate.model.results import Finding


def measure(context: PostContext) -> Reading | None:
    card = context.slide.card
    target = card.target
    if not target.preset:
        return None
    # Where networks share the size, the byte limit is that of one image.
    bound = target.pdf and not target.networks
    size = context.slide.bytes + sum(other.bytes for other in context.others if bound)
    ratio = round(card.size.width / card.size.height, 2)
    ceilings = (
        (
            size,
            target.max_bytes,
            f"The {'document' if bound else 'file'} has {size:,} bytes",
            "Use JPEG, or plainer pictures",
        ),
        (card.count, target.max_slides, f"The post has {card.count} slides", "Split the post"),
        (ratio, target.max_ratio, f"Its width is {ratio} of its height", "Choose a taller size"),
    )
    faults = [
        f"{what}, and {target.preset} takes at most {most:,}. {cure}."
        for value, most, what, cure in ceilings
        if most and value > most
    ]
    for limits in target.texts or [TextLimits(target.preset, target.max_caption)]:
        faults += limits.broken_by(card.caption, [card.alt])
    if target.min_ratio and ratio < target.min_ratio:
        faults.append(
            f"Its width is {ratio} of its height, and {target.preset} takes at least {target.min_ratio}. "
            "Choose a wider size."
        )
    return counted([Finding("", "P2", fault) for fault in faults], "limits broken")


def spoil(context: PostContext) -> PostContext:
    card = replace(context.slide.card, target=Target("control", max_bytes=context.slide.bytes - 1))
    return replace(context, slide=replace(context.slide, card=card))


CHECK = Check(
    id="platform",
    title="Past a platform's limit",
    scope="post",
    measure=measure,
    spoil=spoil,
    uncertain="Limits that the platform has changed since the preset was written.",
    on_every_card=True,
)
