"""Image bytes to arrays, and the two ways to compare colours."""

import io
import warnings
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from cardgate.measure.png import read_capture
from cardgate.model.cards import MAX_PIXELS
from cardgate.model.errors import UnverifiedError

Pixels: TypeAlias = NDArray[np.uint8]  # rows, columns, RGB
Mask: TypeAlias = NDArray[np.bool_]
Indexes: TypeAlias = NDArray[np.integer[Any]]
Numbers: TypeAlias = NDArray[np.floating[Any]]

_levels = np.arange(256) / 255
LINEAR = np.where(_levels <= 0.04045, _levels / 12.92, ((_levels + 0.055) / 1.055) ** 2.4)  # each sRGB level as light
_LUMINANCE = np.outer((0.2126, 0.7152, 0.0722), LINEAR).astype(np.float32)


def decode(data: bytes, name: str) -> Pixels:
    """Transparent pixels are laid on white, as a page shows them."""
    try:
        pixels = read_capture(data, MAX_PIXELS)
        return _decode_any(data, name) if pixels is None else pixels
    except (OSError, SyntaxError, ValueError):
        raise UnverifiedError(f"{name} is corrupt, or is not a PNG, JPEG or WebP image. Make it again.") from None


def _decode_any(data: bytes, name: str) -> Pixels:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            file = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
    except Image.DecompressionBombError:
        _refuse_bomb(MAX_PIXELS, 2, name)
    _refuse_bomb(*file.size, name)
    ImageOps.exif_transpose(file, in_place=True)
    image: Image.Image = file
    if image.mode == "I;16":
        image = image.point(lambda level: level / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _refuse_bomb(width: int, height: int, name: str) -> None:
    if width * height > MAX_PIXELS:
        raise UnverifiedError(f"{name} is over the limit of 16 megapixels. Make it smaller.")


def distance(a: Pixels, b: Pixels) -> Pixels:
    """Ink distance: the largest channel difference. Staying in uint8 is many times faster."""
    difference = np.maximum(a, b) - np.minimum(a, b)
    largest: Pixels = np.maximum(np.maximum(difference[..., 0], difference[..., 1]), difference[..., 2])
    return largest


def brightness(colors: Pixels) -> Numbers:
    """WCAG's relative luminance plus its 0.05 of flare, so that a contrast ratio is one division."""
    red, green, blue = (_LUMINANCE[channel].take(colors[..., channel]) for channel in range(3))
    total: Numbers = red + green + blue + np.float32(0.05)
    return total


def contrast(a: Numbers, b: Numbers) -> Numbers:
    ratio: Numbers = np.maximum(a, b) / np.minimum(a, b)
    return ratio
