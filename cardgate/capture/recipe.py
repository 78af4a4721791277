"""Everything that goes into one capture, and the key that tells whether it has been done before."""

import datetime
import re

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cardgate.cards import Page
from cardgate.config import Config
from cardgate.config.gate import Allow
from cardgate.store.files import sha256
from cardgate.version import VERSION

# Errs on the side of "scripted", which only costs a fresh document.
_ACTIVE = re.compile(
    r"<(?:script|i?frame|object|embed|[\w:]+:script)|[\s\"'/]on[a-z]+\s*=|javascript:|http-equiv(?!\W+content-type)",
    re.IGNORECASE,
)


class Recipe(Struct, frozen=True):
    page: Page
    scripted: bool
    allow: tuple[Allow, ...]
    masks: tuple[str, ...]
    describe: bool  # survey every element's styles too
    splits: bool  # each match of the selector is a slide of its own
    match: int = 0

    @classmethod
    def of(cls, page: Page, config: Config, *, describe: bool) -> "Recipe":
        scripted = bool(page.steps or _ACTIVE.search(page.html))
        masks = config.comparison.masks if describe else ()
        splits = bool(page.selector) and page.card.count == 1
        return cls(page, scripted, config.template(page.card.template).allow, masks, describe, splits)

    def key(self, machine: str) -> str:
        """Assets are not in it: which ones a card loads is known only afterwards."""
        card = self.page.card
        picture = (card.size, self.match, card.target.format, card.target.max_bytes)
        day = datetime.date.today() if self.scripted else None  # a script can read the clock
        page = self.page
        parts = (VERSION, machine, day, picture, page.html, page.selector, page.sized, page.steps, page.folders)
        return sha256(msgspec.msgpack.encode((parts, self.allow, self.masks, self.describe), enc_hook=str))

    def for_match(self, number: int, count: int) -> "Recipe":
        card = replace(self.page.card, number=number, count=count)
        return replace(self, page=replace(self.page, card=card), match=number - 1)
