"""CIELAB, and how far a colour lies from a palette."""

import colorsys
import functools
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from cardgate.measure.pixels import LINEAR, Numbers

Rgb: TypeAlias = tuple[int, int, int]

NEUTRAL_CHROMA = 10  # takes in cream, warm black and blue-black, but no colour that has a name of its own

_SRGB_TO_XYZ = np.array(
    [[0.4124564, 0.3575761, 0.1804375], [0.2126729, 0.7151522, 0.0721750], [0.0193339, 0.1191920, 0.9503041]]
)
_TO_SHARE_OF_WHITE = (_SRGB_TO_XYZ / _SRGB_TO_XYZ.sum(axis=1, keepdims=True)).T  # D65
_KNEE = 6 / 29
_SHARES = np.linspace(0, 1, 201)


def lab(rgb: ArrayLike) -> Numbers:
    """sRGB levels, along the last axis, as L*, a* and b*."""
    xyz = LINEAR[np.rint(rgb).astype(np.uint8)] @ _TO_SHARE_OF_WHITE
    x, y, z = np.moveaxis(np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def cie76(a: Numbers, b: Numbers) -> Numbers:
    distance: Numbers = np.linalg.norm(a - b, axis=-1)
    return distance


def is_neutral(color: Numbers) -> bool:
    return bool(np.hypot(color[1], color[2]) <= NEUTRAL_CHROMA)


def beyond_shades(color: Numbers, token: Rgb) -> float:
    """The distance from a Lab colour to the nearest lighter or darker form of a token."""
    shades, slack = _shades(token)
    return max(0.0, float((cie76(shades, color) - slack).min()))


@functools.lru_cache(1024)
def _shades(token: Rgb) -> tuple[Numbers, Numbers]:
    """The token at every lightness, and mixed with white and with black. Those two may be any neutral near them."""
    hue, _, saturation = colorsys.rgb_to_hls(*(level / 255 for level in token))
    relit = 255 * np.array([colorsys.hls_to_rgb(hue, lightness, saturation) for lightness in _SHARES])
    mixed = [np.outer(1 - _SHARES, token) + end * _SHARES[:, None] for end in (0, 255)]
    slack = NEUTRAL_CHROMA * _SHARES
    return lab(np.concatenate([relit, *mixed])), np.concatenate([0 * slack, slack, slack])
