"""The destinations that are networks: which size suits each, and which of its limits a post breaks."""

import math
from collections.abc import Iterator, Sequence

from msgspec import Struct

from cardgate.config import Config
from cardgate.config.presets import PRESETS, Preset
from cardgate.model.cards import Card, Size

# Each kind's limits, and the shape that its feed shows largest without cropping.
_KINDS = {
    # Only a JPEG can be made to fit 2 MB, and more than four images are a gallery.
    "bluesky": (PRESETS["bluesky"].changed_by(Preset(format="jpeg", max_slides=10)), 1.0),
    "mastodon": (PRESETS["mastodon"], 16 / 9),
    "instagram": (PRESETS["instagram"], 0.8),
    "linkedin": (PRESETS["linkedin"], 0.8),
    "telegram": (PRESETS["telegram"], 1.0),
}
NETWORKS = tuple(_KINDS)


class Audience(Struct, frozen=True):
    """A destination that is a network."""

    name: str
    kind: str
    limits: Preset
    sizes: tuple[str, ...]  # those that it may choose from, as typed; empty for all

    def best(self, sizes: Sequence[Size]) -> Size:
        def distance(size: Size) -> tuple[bool, float, int]:
            ratio = size.width / size.height
            return bool(self._wrong_shape(size)), round(abs(math.log(ratio / _KINDS[self.kind][1])), 2), -size.pixels[0]

        return min(sizes, key=distance)

    def limits_broken(self, cards: Sequence[Card], largest: int) -> Iterator[str]:
        """By these slides of one post, whose largest image has that many bytes."""
        first, most = cards[0], self.limits.max_slides
        caption = first.captions.get(self.name, first.caption)
        for fault in self.limits.text_limits(self.name).broken_by(caption, [card.alt for card in cards]):
            yield (
                f"{fault} Its own caption goes in `caption.{self.name}`." if fault.startswith("The caption") else fault
            )
        if most and len(cards) > most:
            cure = "Split it, or set its `destinations`."
            yield f"It has {len(cards)} slides, and {self.name} takes at most {most}. {cure}"
        if self.limits.max_bytes and largest > self.limits.max_bytes:
            yield f"An image has {largest:,} bytes, and {self.name} takes {self.limits.max_bytes:,}. Make it smaller."
        if fault := self._wrong_shape(first.size):
            yield fault

    def _wrong_shape(self, size: Size) -> str:
        least, most = self.limits.min_ratio or 0, self.limits.max_ratio or math.inf
        if least <= (ratio := round(size.width / size.height, 2)) <= most:
            return ""
        return (
            f"At {size} its width is {ratio} of its height, and {self.name} takes {least} to {most}. Add such a size."
        )


def audiences(config: Config) -> list[Audience]:
    """`[presets.KIND]` changes a network's limits."""
    return [
        Audience(name, kind, limits.changed_by(config.presets.get(kind, Preset())), tuple(table.get("sizes", ())))
        for name, table in config.destination_tables.items()
        for kind, (limits, _) in _KINDS.items()
        if table.get(kind)
    ]


def limits_broken(config: Config, cards: Sequence[tuple[Card, int]]) -> dict[str, str]:
    """Why one post cannot go to each destination that it cannot. Each card comes with its image's bytes."""
    reasons = {}
    for audience in audiences(config):
        own = [card for card, _ in cards if audience.name in card.target.networks]
        largest = max((size for card, size in cards if card in own), default=0)
        if own and (faults := " ".join(audience.limits_broken(own, largest))):
            reasons[audience.name] = f"{own[0].post} ({own[0].place('caption')}) cannot go to {audience.name}. {faults}"
    return reasons
