"""CSS colours: reading them, and the tints and readable shades that templates ask for."""

import colorsys
import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING

from cardgate.model.errors import InputError

if TYPE_CHECKING:
    from coloraide import Color

_STEPS = 50


def parse_color(text: str) -> tuple[int, int, int, float] | None:
    """Any CSS colour as sRGB levels and an alpha, clipped to the gamut as a browser clips it. None if it is not one."""
    try:
        color = _color(text.strip()).convert("srgb").clip()
    except ValueError:
        return None
    red, green, blue = (round(255 * level) for level in color.coords(nans=False))
    return red, green, blue, color.alpha(nans=False)


@functools.lru_cache(1024)
def mix(color: str, other: str, share: float) -> str:
    """`color` with a share (0 to 1) of `other` mixed in."""
    return _hex(ours + (theirs - ours) * share for ours, theirs in zip(_rgb(color), _rgb(other), strict=True))


@functools.lru_cache(1024)
def readable(color: str, background: str, ratio: float = 4.5) -> str:
    """`color`, lightened or darkened no more than it takes to reach a WCAG contrast ratio on `background`."""
    behind = _color(_hex(_rgb(background)))
    extreme = max("#000000", "#ffffff", key=behind.contrast)
    # Moving only the lightness keeps a colour vivid, where mixing in black would turn it muddy.
    hue, start, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in _rgb(color)))
    end = 1 if extreme == "#ffffff" else 0
    levels = (start + (end - start) * step / _STEPS for step in range(_STEPS))
    shades = (_hex(255 * channel for channel in colorsys.hls_to_rgb(hue, level, saturation)) for level in levels)
    return next((shade for shade in shades if behind.contrast(shade) >= ratio), extreme)


def _color(text: str) -> "Color":
    from coloraide import Color  # slow to load, and most ready pages never need it

    return Color(text)


def _hex(channels: Iterable[float]) -> str:
    return "#" + "".join(f"{min(255, max(0, round(channel))):02x}" for channel in channels)


def _rgb(color: str) -> tuple[int, int, int]:
    if not (parsed := parse_color(str(color))):
        name = getattr(color, "path", "a colour")
        raise InputError(f'{name} is "{color}", which is not a colour. Write it like #1a56db.')
    return parsed[:3]
