"""Named sizes with their platform's limits. `[presets.NAME]` changes one key by key, or adds another."""

from typing import Annotated

import msgspec
from msgspec import Meta

from cardgate.model.captions import TextLimits, Unit
from cardgate.model.cards import ImageFormat, Size
from cardgate.model.errors import InputError
from cardgate.model.settings import Section

_Count = Annotated[int, Meta(gt=0)]
_Ratio = Annotated[float, Meta(gt=0)]
_Inset = Annotated[int, Meta(ge=0)]


class Preset(Section, frozen=True, omit_defaults=True):
    """None is "not stated", so that an override leaves the other keys alone."""

    size: str | None = None  # without one, the limits apply to the size that the post has anyway
    format: ImageFormat | Annotated[tuple[ImageFormat, ...], Meta(min_length=1)] | None = None  # those accepted
    pdf: bool | None = None  # a post of several slides is also bound into one PDF
    max_bytes: _Count | None = None
    min_ratio: _Ratio | None = None
    max_ratio: _Ratio | None = None
    max_slides: _Count | None = None
    max_caption: _Count | None = None
    caption_unit: Unit | None = None
    max_hashtags: _Count | None = None
    max_mentions: _Count | None = None
    max_alt: _Count | None = None
    safe_zone: tuple[_Inset, _Inset, _Inset, _Inset] | None = None  # CSS pixels: top, right, bottom, left

    def __post_init__(self) -> None:
        if self.size:
            try:
                Size.parse(self.size)
            except InputError as error:
                raise ValueError(str(error).rstrip(".")) from None

    def changed_by(self, other: "Preset") -> "Preset":
        return msgspec.structs.replace(self, **msgspec.to_builtins(other))

    def text_limits(self, name: str) -> TextLimits:
        unit = self.caption_unit or "characters"
        return TextLimits(name, self.max_caption, unit, self.max_hashtags, self.max_mentions, self.max_alt)


_INSTAGRAM_FEED = Preset(
    format="jpeg",
    max_bytes=8_000_000,
    min_ratio=0.8,
    max_ratio=1.91,
    max_slides=10,
    max_caption=2200,
    max_hashtags=30,
    max_mentions=20,
    max_alt=1000,
)
_LINKEDIN = Preset(
    format=("png", "jpeg"),
    pdf=True,
    max_bytes=100_000_000,
    max_slides=300,
    max_caption=3000,
    caption_unit="utf-16",
    max_alt=4086,
)

PRESETS = {
    "instagram": _INSTAGRAM_FEED.changed_by(Preset("1080x1350", safe_zone=(0, 34, 0, 34))),
    "instagram-square": _INSTAGRAM_FEED.changed_by(Preset("1080x1080")),
    "instagram-story": Preset("1080x1920", "jpeg", max_bytes=8_000_000, safe_zone=(250, 0, 250, 0)),
    "open-graph": Preset("1200x630", max_bytes=8_000_000),
    "x": Preset("1200x675", max_bytes=5_000_000, max_slides=4, max_caption=280, caption_unit="x", max_alt=1000),
    "linkedin": _LINKEDIN.changed_by(Preset("1200x627")),
    "linkedin-carousel": _LINKEDIN.changed_by(Preset("1080x1350")),
    "pinterest": Preset("1000x1500", ("png", "jpeg"), max_bytes=20_000_000, max_slides=5, max_caption=800),
    "youtube": Preset("1280x720", ("png", "jpeg"), max_bytes=2_000_000),
    "bluesky": Preset(max_bytes=2_000_000, max_slides=4, max_caption=300, caption_unit="graphemes"),
    "bluesky-link": Preset(max_bytes=1_000_000),
    "mastodon": Preset(max_bytes=16_000_000, max_slides=4, max_caption=500, caption_unit="mastodon", max_alt=1500),
    "telegram": Preset(
        format=("png", "jpeg"),
        max_bytes=10_000_000,
        min_ratio=0.05,
        max_ratio=20,
        max_slides=10,
        max_caption=1024,
        caption_unit="utf-16",
    ),
}
ALIASES = {
    "instagram-feed": "instagram",
    "instagram-portrait": "instagram",
    "story": "instagram-story",
    "og": "open-graph",
    "opengraph": "open-graph",
    "twitter": "x",
    "youtube-thumbnail": "youtube",
}
