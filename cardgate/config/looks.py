"""Brand colours, and how a card is compared with an approved look."""

from cardgate.config.section import Section


class Brand(Section, frozen=True):
    colors: dict[str, str] = {}


class Comparison(Section, frozen=True):
    masks: tuple[str, ...] = ()
