"""A card among the other slides of its post, at one size."""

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


@dataclass(frozen=True)
class Lineup:
    member: Member
    others: tuple[Member, ...]
    limits: Thresholds
