"""Sizes as typed (pixels or preset names) to viewports, each with its platform's limits."""

import re
from collections.abc import Sequence
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from cardgate.config import Config
from cardgate.config.networks import NETWORKS, Audience, audiences
from cardgate.config.presets import ALIASES, PRESETS, Preset
from cardgate.model.cards import Card, ImageFormat, Size, Target
from cardgate.model.errors import InputError, UsageError, did_you_mean

_SCALED = re.compile(r"(.*?)(?:@\s*(\d)x?)?", re.I | re.S)
_NO_SIZE = 'no size is stated. Add <meta name="card-size" content="1080x1350"> to the HTML, or pass --size.'


class _Choice(Struct, frozen=True):
    """One typed size. Plain pixels have no name; a preset that takes any size has no size."""

    name: str
    preset: Preset
    size: Size | None
    scale: int


def split_sizes(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split(",") if part.strip())


def checked_option(config: Config, typed: str) -> str:
    """A mistake in `--size` is no card's fault, even if no card would have used it."""
    try:
        Sizes(config).resolve(split_sizes(typed), (), "", False, Size(1, 1))
    except InputError as error:
        raise UsageError(f"--size: {error}") from None
    return typed


def sizes_taken(config: Config, destination: str, cards: Sequence[Card]) -> set[str]:
    """Which of a post's sizes a destination gets. A network gets the one that was made for it."""
    table, made = config.destination_tables[destination], {str(card.size) for card in cards}
    if any(table.get(kind) for kind in NETWORKS):
        return {str(card.size) for card in cards if destination in card.target.networks}
    wanted = {str(Sizes(config).one(typed)) for typed in table.get("sizes", ())}
    # A size with no scale stands for it at any scale.
    return {each for each in made if not wanted or each in wanted or each.partition("@")[0] in wanted - made}


class Sizes:
    def __init__(self, config: Config) -> None:
        self._format = config.format
        self._presets, self._audiences = dict(PRESETS), audiences(config)
        for typed, changes in config.presets.items():
            name = _preset_name(typed)
            self._presets[name] = self._presets.get(name, Preset()).changed_by(changes)

    def one(self, typed: str) -> Size:
        """Pixels, or a preset that has a size of its own."""
        [size] = self.resolve((typed,), (), "", False, None)
        return size

    def resolve(
        self,
        typed: tuple[str, ...],
        own: tuple[str, ...],
        scale: str,
        carousel: bool,
        otherwise: Size | None,
        only: tuple[str, ...] | None = None,
    ) -> dict[Size, tuple[Target, bool]]:
        """The post's `typed` sizes, else the page's `own`, else `otherwise`; each with whether it was stated.

        `only` is a post's `destinations`. The size that suits each of those networks is made in a form that it takes.
        """
        if not re.fullmatch(r"([123]x?)?", scale, re.I):
            raise InputError(f'card-scale is "{scale}". Use 1, 2 or 3.')
        factor = int(scale[:1] or 1)
        choices = [self._choose(text, factor) for text in typed or own] or [_Choice("", Preset(), None, factor)]
        by_size: dict[Size, list[_Choice]] = {}
        unstated = set()
        for choice in choices:
            sizes = [choice.size] if choice.size else self._borrowed(choices, own, choice.scale)
            if not sizes:
                if not otherwise:
                    raise InputError(_NO_SIZE)
                sizes = [Size(otherwise.width, otherwise.height, choice.scale)]
                unstated.update(sizes)
            for size in sizes:
                by_size.setdefault(size, []).append(choice)
        served: dict[Size, list[Audience]] = {size: [] for size in by_size}
        for audience in self._audiences if only is not None else ():
            taken = [self.one(text) for text in audience.sizes]
            offered = [size for size in by_size if not taken or size in taken or replace(size, scale=1) in taken]
            if offered and (not only or audience.name in only):
                served[audience.best(offered)].append(audience)
        return {
            size: (self._strictest(size, group, carousel, served[size]), size not in unstated)
            for size, group in by_size.items()
        }

    def _borrowed(self, choices: Sequence[_Choice], own: tuple[str, ...], scale: int) -> list[Size]:
        """A preset that takes any size joins the plain pixels listed beside it, else the page's own size."""
        beside = [choice.size for choice in choices if choice.size and not choice.name]
        return beside or [size for text in own if (size := self._choose(text, scale).size)]

    def _choose(self, text: str, scale: int) -> _Choice:
        match = _SCALED.fullmatch(text.strip())
        assert match
        name, scale = _preset_name(match[1]), int(match[2] or scale)
        preset = self._presets.get(name)
        if preset is None and not name[:1].isdigit():
            raise InputError(
                f'"{text}" is not a size or a preset.{did_you_mean(name, [*self._presets, *ALIASES])} '
                f"Write pixels like 1080x1350, or one of: {', '.join(self._presets)}."
            )
        pixels = text if preset is None else preset.size
        size = Size.parse(pixels) if pixels else None
        if size and (match[2] or "@" not in (pixels or "")):
            size = Size(size.width, size.height, scale).within_limits()
        return _Choice("" if preset is None else name, preset or Preset(), size, scale)

    def _strictest(self, size: Size, choices: Sequence[_Choice], carousel: bool, served: Sequence[Audience]) -> Target:
        """One card serves every choice of its size, so it has to meet all of their limits."""
        presets = [choice.preset for choice in choices]
        files = [*presets, *(audience.limits for audience in served)]
        # A network that is a destination has its own say on slides and words, which holds up no other.
        kinds = {audience.kind for audience in self._audiences}
        posts = [choice for choice in choices if choice.name and choice.name.partition("-")[0] not in kinds]
        names = ", ".join(dict.fromkeys(choice.name for choice in choices if choice.name))
        formats: list[ImageFormat] = [self._format, *get_args(ImageFormat)]
        for preset in files:
            accepted = (preset.format,) if isinstance(preset.format, str) else preset.format
            formats = [name for name in formats if not accepted or name in accepted]
        if not formats:
            raise InputError(f"the presets {names} are all {size} but share no file format. Give each its own post.")
        zones = [preset.safe_zone or (0, 0, 0, 0) for preset in presets]
        top, right, bottom, left = (max(side) * size.scale for side in zip(*zones, strict=True))
        return Target(
            preset=names,
            format=formats[0],
            pdf=carousel and any(preset.pdf for preset in files),
            max_bytes=min((preset.max_bytes for preset in files if preset.max_bytes), default=None),
            min_ratio=max((preset.min_ratio for preset in presets if preset.min_ratio), default=None),
            max_ratio=min((preset.max_ratio for preset in presets if preset.max_ratio), default=None),
            max_slides=min((each.preset.max_slides for each in posts if each.preset.max_slides), default=None),
            safe_zone=(top, right, bottom, left),
            texts=tuple(each.preset.text_limits(each.name) for each in posts),
            networks=tuple(audience.name for audience in served),
        )


def _preset_name(text: str) -> str:
    name = re.sub(r"[\s_]+", "-", text.strip().lower())
    return ALIASES.get(name, name)
