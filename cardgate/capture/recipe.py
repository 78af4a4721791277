"""Everything that goes into one capture."""

import datetime
import re
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from cardgate.config import Allow, Config
from cardgate.model.cards import Page, Slide
from cardgate.model.trials import Shrinking

# Errs on the side of "scripted", which only costs a fresh document.
_ACTIVE = re.compile(
    r"<(?:script|i?frame|object|embed|[\w:]+:script)|[\s\"'/]on[a-z]+\s*=|javascript:|http-equiv(?!\W+content-type)",
    re.IGNORECASE,
)


class Recipe(Struct, frozen=True):
    page: Page
    html: str  # the page's, with its fields marked
    scripted: bool
    allow: tuple[Allow, ...]
    masks: tuple[str, ...]
    describe: bool  # survey every element's styles too
    splits: bool  # each match of the selector is a slide of its own
    match: int = 0
    shrinking: Shrinking | None = None

    @classmethod
    def of(cls, page: Page, config: Config, *, describe: bool) -> "Recipe":
        scripted = bool(page.steps or _ACTIVE.search(page.html))
        masks = config.comparison.masks if describe else ()
        splits = bool(page.selector) and page.card.count == 1
        return cls(page, _marked(page), scripted, config.template(page.card.template).allow, masks, describe, splits)

    def inputs(self, today: datetime.date) -> object:
        """All that decides the evidence, but for the machine and the assets."""
        page, card = self.page, self.page.card
        picture = (card.size, self.match, card.target.format, card.target.max_bytes)
        day = today if self.scripted else None  # a script can read the clock
        source = (self.html, page.selector, page.sized, page.steps, page.folders, page.roots)
        return day, picture, source, self.allow, self.masks, self.describe, self.shrinking

    def for_match(self, number: int, count: int) -> "Recipe":
        card = replace(self.page.card, number=number, count=count)
        if slides := self.page.slides:  # a template that adds a cover of its own leaves no way to pair them
            slide = slides[number - 1] if len(slides) == count else Slide(row=card.row)
            card = replace(card, alt=slide.alt, row=slide.row)
        return replace(self, page=replace(self.page, card=card), match=number - 1)


def _marked(page: Page) -> str:
    """Each field's text stands between noncharacters, which page/fields.js takes out before anything can see them."""
    pieces, done = [], 0
    for field, start, end in page.spans:
        pieces += [page.html[done:start], "\ufdd0", quote(field), "\ufdd1", page.html[start:end], "\ufdd2"]
        done = end
    return "".join([*pieces, page.html[done:]])
