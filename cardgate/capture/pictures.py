"""A picture's file in, what the browser can draw faithfully out; or what is wrong with it, which it would not say."""

import io
import re
from typing import TypeAlias
from xml.parsers import expat

from PIL import ExifTags, Image, ImageCms, ImageOps

_Served: TypeAlias = tuple[bytes, str, str]  # body, content type, problem

_SVG = "http://www.w3.org/2000/svg"
_DRAWN = ("JPEG", "MPO", "PNG", "GIF", "WEBP", "AVIF", "BMP", "ICO")
_OPENED = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "ICO", "TIFF")
_HEIC = re.compile(rb"....ftyp(?:he[iv][cxms]|m[is]f1(?!.{0,32}avi[fs]))", re.DOTALL)
_CORRUPT = "It is corrupt, cut short or not a picture. Export it again."
_NO_HEIC = "It is a HEIC photo. Install cardgate with its `heic` extra, or export the photo as JPEG."
_sound: set[str] = set()  # digests of those that need nothing done, so that a shared photo is decoded once


def for_the_browser(body: bytes, content_type: str, digest: str) -> _Served:
    if digest in _sound and "svg" not in content_type:
        return body, content_type, ""
    try:
        if "svg" in content_type:
            return body, content_type, _svg_problem(body)
        with _open(body) as image:
            if _needs_converting(image):
                return *_converted(image), ""
            image.draft("L", (1, 1))  # a JPEG is read to its end at a fraction of the cost
            image.load()
    except ImportError:
        return body, content_type, _NO_HEIC
    except (
        OSError,
        EOFError,
        LookupError,
        RuntimeError,
        SyntaxError,
        ValueError,
        expat.ExpatError,
        Image.DecompressionBombError,
    ):
        return body, content_type, _CORRUPT
    _sound.add(digest)
    return body, content_type, ""


def _open(body: bytes) -> Image.Image:
    if not _HEIC.match(body):
        return Image.open(io.BytesIO(body), formats=_OPENED)
    import pillow_heif

    pillow_heif.register_heif_opener()
    return Image.open(io.BytesIO(body), formats=["HEIF"])


def _needs_converting(image: Image.Image) -> bool:
    """The browser draws no TIFF or HEIC, does not turn a WebP upright, and would show any frame of an animation."""
    turned = image.format == "WEBP" and image.getexif().get(ExifTags.Base.Orientation, 1) != 1
    return turned or image.format not in _DRAWN or (image.format != "MPO" and getattr(image, "is_animated", False))


def _converted(file: Image.Image) -> tuple[bytes, str]:
    profile = file.info.get("icc_profile")
    image = ImageOps.exif_transpose(file)
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 257)
    if profile and image.mode == "CMYK":
        own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        image = ImageCms.profileToProfile(image, own, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
    kept = profile if file.mode.startswith("RGB") else None
    output = io.BytesIO()
    if image.has_transparency_data or file.format in ("GIF", "PNG"):
        image.convert("RGBA").save(output, "png", compress_level=1, icc_profile=kept)
        return output.getvalue(), "image/png"
    image.convert("RGB").save(output, "jpeg", quality=95, subsampling=0, icc_profile=kept)
    return output.getvalue(), "image/jpeg"


def _svg_problem(body: bytes) -> str:
    """Only its structure is checked, so any encoding that extends ASCII will do."""
    parser, tags = expat.ParserCreate("ISO-8859-1" if b"\0" not in body[:4] else None, " "), []
    parser.StartElementHandler = lambda tag, _: tags.append(tag)
    parser.Parse(body.removeprefix(b"\xef\xbb\xbf"), True)
    return "" if tags[0] == f"{_SVG} svg" else f'Browsers do not draw it. Give its <svg> tag xmlns="{_SVG}".'
