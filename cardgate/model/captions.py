"""The parts of a caption, its length as each network counts it, and the limits that it breaks."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

Unit: TypeAlias = Literal["characters", "graphemes", "utf-16", "mastodon", "x"]

# A link ends before the punctuation that follows it, but keeps a bracket that it opened.
LINK = re.compile(r"(?<![\w@])(?:https?://|www\.)(?:[^\s<>()]|\([^\s<>()]*\))*(?:[^\s<>().,;:!?'\"”’]|\([^\s<>()]*\))")
_HASHTAG = r"(?<![\w&/#])#(?=\w*[^\W\d])\w+"
_MENTION = re.compile(r"(?<![\w/])(@\w+(?:[.-]\w+)*)(@[\w.-]+\w)?")
_SHORT_LINK = "x" * 23
_NARROW_ON_X = re.compile("[\0-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")


class TextLimits(Struct, frozen=True, omit_defaults=True):
    name: str  # of the preset or the destination
    caption: int | None = None
    unit: Unit = "characters"
    hashtags: int | None = None
    mentions: int | None = None
    alt: int | None = None

    def broken_by(self, caption: str, alts: Sequence[str]) -> Iterator[str]:
        counts = [
            (length(caption, self.unit), self.caption, "The caption has {:,} characters", "Shorten it"),
            (
                len(caption.encode()),
                10 * self.caption if self.caption and self.unit == "graphemes" else None,
                "The caption has {:,} bytes",
                "Use fewer emoji",
            ),
            (
                len(hashtags(caption)) if self.hashtags else 0,
                self.hashtags,
                "The caption has {} hashtags",
                "Remove some",
            ),
            (len(_MENTION.findall(caption)), self.mentions, "The caption has {} mentions", "Remove some"),
            (max(map(len, alts), default=0), self.alt, "An alt text has {:,} characters", "Shorten it"),
        ]
        for count, most, what, cure in counts:
            if most and count > most:
                yield f"{what.format(count)}, and {self.name} takes at most {most:,}. {cure}."


def hashtags(caption: str) -> list[tuple[int, int]]:
    """Where each starts and ends."""
    import regex  # its \w takes in the vowel signs of Indic scripts and Thai, but it is slow to load

    without_links = LINK.sub(lambda link: " " * len(link[0]), caption)
    return [tag.span() for tag in regex.finditer(_HASHTAG, without_links)]


def length(caption: str, unit: Unit) -> int:
    if unit == "characters":
        return len(caption)
    if unit == "utf-16":
        return len(caption.encode("utf-16-le", "surrogatepass")) // 2
    import regex

    if unit != "graphemes":
        caption = LINK.sub(
            lambda link: link[0] if unit == "mastodon" and "://" not in link[0] else _SHORT_LINK, caption
        )
    caption = _MENTION.sub(r"\1", caption) if unit == "mastodon" else caption
    graphemes = regex.findall(r"\X", unicodedata.normalize("NFC", caption))
    if unit != "x":
        return len(graphemes)
    return sum(
        2 if regex.search(r"\p{Emoji_Presentation}|\ufe0f", each) else 2 * len(each) - len(_NARROW_ON_X.findall(each))
        for each in graphemes
    )
