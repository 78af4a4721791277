"""Tints and readable shades of a brand colour."""

import colorsys
import functools
from collections.abc import Iterable

from cardgate.errors import InputError

_STEPS = 50


@functools.lru_cache(1024)
def mix(color: str, other: str, share: float) -> str:
    """`color` with a share (0 to 1) of `other` mixed in."""
    return _hex(ours + (theirs - ours) * share for ours, theirs in zip(_rgb(color), _rgb(other), strict=True))


@functools.lru_cache(1024)
def readable(color: str, background: str, ratio: float = 4.5) -> str:
    """`color`, lightened or darkened no more than it takes to reach a WCAG contrast ratio on `background`."""
    extreme = max("#000000", "#ffffff", key=lambda end: _contrast(end, background))
    # Moving only the lightness keeps a colour vivid, where mixing in black would turn it muddy.
    hue, start, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in _rgb(color)))
    end = 1 if extreme == "#ffffff" else 0
    levels = (start + (end - start) * step / _STEPS for step in range(_STEPS))
    shades = (_hex(255 * channel for channel in colorsys.hls_to_rgb(hue, level, saturation)) for level in levels)
    return next((shade for shade in shades if _contrast(shade, background) >= ratio), extreme)


def _contrast(one: str, other: str) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(color: str) -> float:
    red, green, blue = (c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in _rgb(color))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _hex(channels: Iterable[float]) -> str:
    return "#" + "".join(f"{min(255, max(0, round(channel))):02x}" for channel in channels)


def _rgb(color: str) -> tuple[int, ...]:
    from PIL import ImageColor

    try:
        return ImageColor.getrgb(str(color).strip())[:3]
    except ValueError:
        name = getattr(color, "path", "a colour")
        raise InputError(f'{name} is "{color}", which is not a colour. Write it like #1a56db.') from None
