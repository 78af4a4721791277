"""Answers a card's requests: from its own folders, or from the remote cache."""

import asyncio
import functools
import io
import mimetypes
import re
import stat
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit
from xml.parsers import expat

from msgspec import Struct
from msgspec.structs import replace
from PIL import Image

from cardgate.capture.remote import RemoteAssets
from cardgate.config import Project
from cardgate.model.cards import Page
from cardgate.model.errors import InputError
from cardgate.model.evidence import LoadedAsset
from cardgate.redact import REDACTED, redact
from cardgate.store.files import MAX_FILE_BYTES, sha256

DOMAIN = "card.localhost"

_SVG = "http://www.w3.org/2000/svg"
_TYPES = mimetypes.MimeTypes()  # Python's own table, so that every machine answers alike
_EXTRA_TYPES = {".webp": "image/webp", ".avif": "image/avif", ".mjs": "text/javascript"}
_OPTIONAL_FONT = re.compile(rb"font-display\s*:\s*(?:optional|fallback)")
_ANIMATED = re.compile(rb"GIF8|\x89PNG.{0,200}acTL|RIFF.{0,4000}ANIM\x06|....ftypavis", re.DOTALL)
_CHECKED_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "ICO")
_image_problems: dict[str, str] = {}  # by digest, so that a shared photo is decoded once


class Asset(Struct, frozen=True):
    body: bytes
    content_type: str
    sha256: str
    problem: str = ""  # why the card cannot use it
    moved_to: str = ""  # where redirects ended, which is what the URLs inside it are relative to
    stale: str = ""  # why it is only an old copy


def address(page: Page) -> str:
    """The path of the page's own URL."""
    if not page.folders:
        return "/"
    folder = page.folders[0]
    root = next((root for root in page.roots if folder.is_relative_to(root)), folder)
    return "/" + "".join(f"{quote(part)}/" for part in folder.relative_to(root).parts)


def short_url(url: str) -> str:
    """A card's own URLs lose their made-up origin."""
    parts = urlsplit(url)
    return parts.path if (parts.hostname or "").endswith(DOMAIN) else url


class Assets:
    def __init__(self, project: Project) -> None:
        self.remote = RemoteAssets(project.config.assets, project.root)

    def get(self, page: Page, url: str, kind: str) -> Asset:
        """`url` is as `short_url` gives it. Blocks while a remote file downloads."""
        stale = ""
        try:
            if url.startswith("/"):
                path = _locate(page, url)
                body = path.read_bytes()
                content_type = _EXTRA_TYPES.get(path.suffix.lower()) or _TYPES.guess_type(path.name)[0] or ""
            else:
                fetched = self.remote.get(url, kind)
                if kind in ("stylesheet", "script") and fetched.url != url and "<" not in fetched.url:
                    return Asset(b"", "", sha256(fetched.body), moved_to=fetched.url)
                body, content_type, stale = fetched.body, fetched.content_type, fetched.stale
        except InputError as error:
            return Asset(b"", "", "", str(error))
        except OSError as error:
            return Asset(b"", "", "", f"It cannot be read: {error.strerror}. Check its permissions.")
        digest = sha256(body)
        problem = _problem(body, digest, content_type, kind)
        if problem and not url.startswith("/"):
            self.remote.forget(url)
        return Asset(
            *((body, content_type) if problem else _steadied(body, content_type, kind)), digest, problem, stale=stale
        )

    async def unchanged(self, page: Page, loaded: Sequence[LoadedAsset]) -> bool:
        if not all(_same_file(page, each) for each in loaded if each.url.startswith("/")):
            return False
        remote = [asyncio.to_thread(self._same_remote, each) for each in loaded if not each.url.startswith("/")]
        return all(await asyncio.gather(*remote))

    def _same_remote(self, loaded: LoadedAsset) -> bool:
        if not loaded.sha256 or REDACTED in loaded.url:  # it failed, or its address was not kept whole
            return False
        try:
            fetched = self.remote.get(loaded.url, loaded.kind)
        except InputError:
            return False
        return not fetched.stale and sha256(fetched.body) == loaded.sha256


def _same_file(page: Page, loaded: LoadedAsset) -> bool:
    try:
        path = _locate(page, loaded.url)
        return _file_digest(path, _identity(path)) == loaded.sha256
    except (InputError, OSError):
        return not loaded.sha256


def describe(url: str, kind: str, asset: Asset) -> LoadedAsset:
    return LoadedAsset(redact(url), kind, "" if asset.stale else asset.sha256)


def _locate(page: Page, url: str) -> Path:
    path, home = unquote(url), unquote(address(page))
    parts = PurePosixPath(path).parts[1:]
    if "\0" in path or any(part.startswith(".") for part in parts):
        raise InputError("A card cannot load dotfiles, or files above its folder. Move the file.")
    candidates = [folder / path.removeprefix(home) for folder in page.folders] if path.startswith(home) else []
    candidates += [folder.joinpath(*parts) for folder in (*page.roots, *page.folders)]
    for candidate in candidates:
        real = candidate.resolve()
        if not real.exists() or not stat.S_ISREG((status := real.stat()).st_mode):
            continue
        within = [real.relative_to(root) for root in map(Path.resolve, page.roots) if real.is_relative_to(root)]
        if not any(all(not part.startswith(".") for part in each.parts) for each in within):
            raise InputError("It links to a dotfile or out of the card's folder. Put the file itself there.")
        if status.st_size > MAX_FILE_BYTES:
            raise InputError("It is over the limit of 25 MB an asset. Make it smaller.")
        return real
    raise InputError("There is no such file. Correct the path, or put the file under the card's folder.")


def _identity(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@functools.lru_cache(4096)
def _file_digest(path: Path, identity: tuple[int, ...]) -> str:
    return sha256(path.read_bytes())


def _problem(body: bytes, digest: str, content_type: str, kind: str) -> str:
    """The failures that the browser keeps quiet about."""
    start = body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n")
    if kind == "stylesheet" and not content_type.startswith("text/css"):
        return f"It is {content_type or 'of no known type'}, which browsers ignore as CSS. Give it a .css name."
    if kind == "stylesheet" and (start.startswith(b"<") or not start):
        return "It holds no CSS. Replace the file."
    if kind != "image":
        return ""
    if digest not in _image_problems:
        _image_problems[digest] = _image_problem(body, content_type)
    return _image_problems[digest]


def without_optional_fonts(stylesheet: Asset) -> Asset:
    """For one that page/settle.js cannot amend. A sheet with an `integrity` is always one that it can."""
    return replace(stylesheet, body=_OPTIONAL_FONT.sub(b"font-display:swap", stylesheet.body))


def _steadied(body: bytes, content_type: str, kind: str) -> tuple[bytes, str]:
    """Without what would make the picture depend on timing."""
    if kind != "image" or not _ANIMATED.match(body):
        return body, content_type
    first_frame = io.BytesIO()
    Image.open(io.BytesIO(body)).convert("RGBA").save(first_frame, "png", compress_level=1)
    return first_frame.getvalue(), "image/png"


def _image_problem(body: bytes, content_type: str) -> str:
    try:
        if "svg" in content_type:  # only its structure is checked, so any encoding that extends ASCII will do
            parser, tags = expat.ParserCreate("ISO-8859-1" if b"\0" not in body[:4] else None, " "), []
            parser.StartElementHandler = lambda tag, _: tags.append(tag)
            parser.Parse(body.removeprefix(b"\xef\xbb\xbf"), True)
            if tags[0] != f"{_SVG} svg":
                return f'Browsers do not draw it. Give its <svg> tag xmlns="{_SVG}".'
        else:
            with Image.open(io.BytesIO(body), formats=_CHECKED_FORMATS) as image:
                image.draft("L", (1, 1))  # a JPEG is read to its end at a fraction of the cost
                image.load()
    except (OSError, LookupError, SyntaxError, ValueError, expat.ExpatError, Image.DecompressionBombError):
        return "It is corrupt, cut short or not a picture. Export it again."
    return ""
