"""Turns a capture into the file that is delivered. The gate then measures that file."""

import functools
import io

from PIL import Image, ImageCms

from cardgate.measure.pixels import decode
from cardgate.model.cards import Target
from cardgate.store.files import MAX_FILE_BYTES

_QUALITIES = (92, 85, 78)  # lowered only to meet a platform's byte limit


def needs_encoding(png: bytes, target: Target) -> bool:
    return target.format != "png" or len(png) > (target.max_bytes or MAX_FILE_BYTES)


def encode(png: bytes, target: Target) -> bytes:
    picture = Image.fromarray(decode(png, "its image"))
    for quality in _QUALITIES:
        file = io.BytesIO()
        # Full colour resolution keeps coloured text sharp.
        picture.save(file, target.format, quality=quality, subsampling=0, method=2, icc_profile=_srgb_profile())
        if target.format == "png" or file.tell() <= (target.max_bytes or MAX_FILE_BYTES):
            break
    return file.getvalue()


@functools.cache
def _srgb_profile() -> bytes:
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    profile[24:36] = b"\x07\xd0\0\1\0\1" + bytes(6)  # its header is dated, and equal cards should be equal files
    return bytes(profile)
