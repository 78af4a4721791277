"""Answers a card's requests: from its own folders, or from the remote cache."""

import asyncio
import functools
import mimetypes
import re
import stat
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from msgspec import Struct
from msgspec.structs import replace

from cardgate.capture.pictures import for_the_browser
from cardgate.capture.remote import RemoteAssets
from cardgate.config import Project
from cardgate.config.brand_files import brand_files
from cardgate.model.cards import Page
from cardgate.model.errors import InputError
from cardgate.model.evidence import LoadedAsset
from cardgate.redact import REDACTED, redact
from cardgate.store.files import MAX_FILE_BYTES, sha256

DOMAIN = "card.localhost"

_TYPES = mimetypes.MimeTypes()  # Python's own table, so that every machine answers alike
_EXTRA_TYPES = {".webp": "image/webp", ".avif": "image/avif", ".mjs": "text/javascript"}
_OPTIONAL_FONT = re.compile(rb"font-display\s*:\s*(?:optional|fallback)")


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
        self._brand = dict(brand_files(project).values())
        self.files: set[Path] = set()  # that cards have asked for

    def get(self, page: Page, url: str, kind: str) -> Asset:
        """`url` is as `short_url` gives it. Blocks while a remote file downloads."""
        stale = ""
        try:
            if url.startswith("/"):
                path = self._locate(page, url)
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
        if kind == "image":
            body, content_type, problem = for_the_browser(body, content_type, digest)
        else:
            problem = _problem(body, content_type, kind)
        if problem and not url.startswith("/"):
            self.remote.forget(url)
        return Asset(body, content_type, digest, problem, stale=stale)

    async def unchanged(self, page: Page, loaded: Sequence[LoadedAsset]) -> bool:
        if not all(self._same_file(page, each) for each in loaded if each.url.startswith("/")):
            return False
        remote = [asyncio.to_thread(self._same_remote, each) for each in loaded if not each.url.startswith("/")]
        return all(await asyncio.gather(*remote))

    def _locate(self, page: Page, url: str) -> Path:
        self.files.add(path := self._brand.get(url) or _locate(page, url))
        return path

    def _same_file(self, page: Page, loaded: LoadedAsset) -> bool:
        try:
            path = self._locate(page, loaded.url)
            return _file_digest(path, _identity(path)) == loaded.sha256
        except (InputError, OSError):
            return not loaded.sha256

    def _same_remote(self, loaded: LoadedAsset) -> bool:
        if not loaded.sha256 or REDACTED in loaded.url:  # it failed, or its address was not kept whole
            return False
        try:
            fetched = self.remote.get(loaded.url, loaded.kind)
        except InputError:
            return False
        return not fetched.stale and sha256(fetched.body) == loaded.sha256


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


def _problem(body: bytes, content_type: str, kind: str) -> str:
    """The failures that the browser keeps quiet about."""
    start = body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n")
    if kind == "stylesheet" and not content_type.startswith("text/css"):
        return f"It is {content_type or 'of no known type'}, which browsers ignore as CSS. Give it a .css name."
    if kind == "stylesheet" and (start.startswith(b"<") or not start):
        return "It holds no CSS. Replace the file."
    return ""


def without_optional_fonts(stylesheet: Asset) -> Asset:
    """For one that page/settle.js cannot amend. A sheet with an `integrity` is always one that it can."""
    return replace(stylesheet, body=_OPTIONAL_FONT.sub(b"font-display:swap", stylesheet.body))
