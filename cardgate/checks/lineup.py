"""A card among the other slides of its post, at one size."""

import functools
import re
from dataclasses import dataclass

from cardgate.cards import Card
from cardgate.config.gate import Thresholds
from cardgate.measure.footer import Footer


@dataclass(frozen=True)
class Member:
    """The little that is kept of a card once its pixels have been measured."""

    card: Card
    footer: Footer | None
    footer_waived: bool
    bytes: int

    @functools.cached_property
    def footer_fields(self) -> frozenset[str]:
        """The data that its footer prints."""
        text = self.footer.text.casefold() if self.footer else ""
        values = {name: " ".join(value.casefold().split()) for name, value in self.card.printed.items()}
        found = ((name, value) for name, value in values.items() if value in text)
        return frozenset(name for name, value in found if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text))


@dataclass(frozen=True)
class Lineup:
    member: Member
    others: tuple[Member, ...]
    limits: Thresholds
