"""The post is within the hard limits of the platform that its preset names."""

from dataclasses import replace

import msgspec

from cardgate.cards import Target
from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.lineup import Lineup
from cardgate.results import Finding


def measure(lineup: Lineup) -> Reading | None:
    card = lineup.member.card
    target = card.target
    if not target.preset:
        return None
    size = lineup.member.bytes + sum(other.bytes for other in lineup.others if target.pdf)
    ratio = round(card.size.width / card.size.height, 2)
    ceilings = (
        (
            size,
            target.max_bytes,
            f"The {'document' if target.pdf else 'file'} has {size:,} bytes",
            "Use JPEG, or plainer pictures",
        ),
        (card.count, target.max_slides, f"The post has {card.count} slides", "Split the post"),
        (len(card.caption), target.max_caption, f"The caption has {len(card.caption):,} characters", "Shorten it"),
        (ratio, target.max_ratio, f"Its width is {ratio} of its height", "Choose a taller size"),
    )
    faults = [
        f"{what}, and {target.preset} takes at most {most:,}. {cure}."
        for value, most, what, cure in ceilings
        if most and value > most
    ]
    if target.min_ratio and ratio < target.min_ratio:
        faults.append(
            f"Its width is {ratio} of its height, and {target.preset} takes at least {target.min_ratio}. "
            "Choose a wider size."
        )
    return counted([Finding("", "P2", fault) for fault in faults], "limits broken")


def spoil(lineup: Lineup) -> Lineup:
    card = msgspec.structs.replace(lineup.member.card, target=Target("control", max_bytes=lineup.member.bytes - 1))
    return replace(lineup, member=replace(lineup.member, card=card))


CHECK = Check("platform", 1, measure, spoil, "Limits that the platform has changed since the preset was written.", True)
