"""A card among the other slides of its post, at one size."""

from msgspec import Struct

from cardgate.measure.footer import Footer
from cardgate.model.cards import Card
from cardgate.model.settings import Limits


class SlideSummary(Struct, frozen=True):
    """The little that is kept of a card once its pixels have been measured."""

    card: Card
    footer: Footer | None
    footer_fields: frozenset[str]  # the data that its footer prints
    footer_waived: bool
    bytes: int = 0


class PostContext(Struct, frozen=True):
    slide: SlideSummary
    others: tuple[SlideSummary, ...]
    limits: Limits
