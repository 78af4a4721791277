"""A URL in, its bytes out: from the cache, or fetched once from an allowed host."""

import re
import threading
import time
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from cardgate.config import CONFIG_FILE, AssetSettings
from cardgate.model.errors import InputError, UnverifiedError, UsageError
from cardgate.redact import redact
from cardgate.store import files

if TYPE_CHECKING:
    import ssl

    import httpx

DEFAULT_HOSTS = (
    "fonts.googleapis.com",
    "fonts.gstatic.com",
    "fonts.bunny.net",
    "use.typekit.net",
    "p.typekit.net",
    "api.fontshare.com",
    "cdn.fontshare.com",
    "use.fontawesome.com",
    "rsms.me",
    "cdn.jsdelivr.net",
    "cdnjs.cloudflare.com",
    "unpkg.com",
    "esm.sh",
    "cdn.tailwindcss.com",
    "ajax.googleapis.com",
    "code.jquery.com",
    "d3js.org",
)

_CACHE_VERSION = 1
_MAX_REDIRECTS = 5
_RETRY_SECONDS = 30  # a dead host is not waited for by every card, yet a preview recovers
_MAX_ENTRY_BYTES = files.MAX_FILE_BYTES + 100_000
_PORTS = {"http": 80, "https": 443}
_HEADERS = {
    # Font services choose the format by the browser, and give WOFF2 to this one.
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0 Safari/537.36",
    # Uncompressed, the bytes that arrive are the bytes that count against the cap.
    "Accept-Encoding": "identity",
}
_FONT_SIGNATURES = (b"wOF2", b"wOFF", b"OTTO", b"ttcf", b"true", b"\0\1\0\0")
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|....ftyp|BM|\0\0[\1\2]\0|\xff\x0a|....JXL ", re.DOTALL)
_WEB_PAGE = re.compile(rb"<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)


class Fetched(Struct, frozen=True):
    body: bytes
    content_type: str
    url: str = ""  # where the redirects ended; a stylesheet's relative URLs start from here


class _Entry(Struct, frozen=True):
    version: int
    sha256: str
    content_type: str
    body: bytes
    hops: tuple[str, ...]  # each redirect's target, redacted


class RemoteAssets:
    """One run's remote files. Safe to share between threads."""

    def __init__(self, settings: AssetSettings, root: Path) -> None:
        self._timeout = settings.timeout
        self._folder = root / settings.cache
        self._hosts = {*DEFAULT_HOSTS, *map(_configured_host, settings.hosts)}
        self._lock = threading.Lock()
        # Fetches under way, those that failed, and those that the cache could not hold.
        self._fetches: dict[str, Future[Fetched]] = {}
        self._retry_at: dict[str, float] = {}

    def cached(self, url: str, kind: str = "other") -> Fetched | None:
        """The stored copy, if it is whole and of this kind, and its hosts are still allowed."""
        url = url.partition("#")[0]
        try:
            self._check_host(url, url)
            entry = msgspec.msgpack.decode(files.read(self._folder, _entry_name(url), _MAX_ENTRY_BYTES), type=_Entry)
            for hop in entry.hops:
                self._check_host(hop, url)
        except (InputError, UnverifiedError, msgspec.DecodeError):
            return None
        if entry.version != _CACHE_VERSION or entry.sha256 != files.sha256(entry.body):
            return None
        fetched = Fetched(entry.body, entry.content_type, entry.hops[-1] if entry.hops else url)
        return None if _mismatch(fetched, kind) else fetched

    def get(self, url: str, kind: str = "other") -> Fetched:
        """Blocks for at most the timeout. `kind` is "font", "stylesheet", "script", "image" or "other"."""
        url = url.partition("#")[0]
        self._check_host(url, url)
        if fetched := self.cached(url, kind):
            return fetched
        fetch = self._shared_fetch(url, kind)
        if not wait([fetch], self._timeout).done:
            with suppress(InvalidStateError):
                fetch.set_exception(self._too_slow(url))
        try:
            fetched = fetch.result()
            if problem := _mismatch(fetched, kind):
                raise _failure(url, problem)
        except InputError:
            with self._lock:
                self._retry_at.setdefault(url, time.monotonic() + _RETRY_SECONDS)
            raise
        return fetched

    def forget(self, url: str) -> None:
        """Drop a copy that the browser could not decode, so that it is fetched again."""
        url = url.partition("#")[0]
        with self._lock, suppress(OSError):
            self._fetches.pop(url, None)
            (self._folder / _entry_name(url)).unlink()

    def _shared_fetch(self, url: str, kind: str) -> Future[Fetched]:
        with self._lock:
            if url not in self._fetches or (url in self._retry_at and self._retry_at[url] < time.monotonic()):
                self._retry_at.pop(url, None)
                self._fetches[url] = Future()
                # In a thread of its own, not even a stalled name look-up outlasts the timeout.
                threading.Thread(target=self._fetch, args=(url, kind, self._fetches[url]), daemon=True).start()
            return self._fetches[url]

    def _fetch(self, url: str, kind: str, fetch: Future[Fetched]) -> None:
        with suppress(InvalidStateError):  # the callers gave up waiting
            try:
                # Another thread may have stored it since the caller looked.
                fetched = self.cached(url, kind)
                stored = fetched is not None
                if fetched is None:
                    fetched, hops = self._download(url, fetch)
                    stored = not _mismatch(fetched, kind) and self._store(url, fetched, hops)
                if stored:
                    with self._lock:
                        self._fetches.pop(url, None)
            except Exception as error:
                fetch.set_exception(error)
            else:
                fetch.set_result(fetched)

    def _download(self, url: str, fetch: Future[Fetched]) -> tuple[Fetched, tuple[str, ...]]:
        import httpx

        hops: list[str] = []
        target = url
        try:
            with httpx.Client(headers=_HEADERS, timeout=self._timeout, verify=_trust()) as client:
                while len(hops) <= _MAX_REDIRECTS:
                    with client.stream("GET", target) as response:
                        if response.next_request is None:
                            body = _body(url, response, fetch)
                            return Fetched(body, response.headers.get("content-type", "")[:200], target), tuple(hops)
                        target = str(response.next_request.url)
                    self._check_host(target, url)
                    hops.append(redact(target))
        except httpx.TimeoutException:
            raise self._too_slow(url) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as error:
            cure = "Check the address and the network; once fetched, it is kept for offline runs."
            raise _failure(url, f"could not be fetched: {str(error).rstrip('.')}. {cure}") from None
        raise _failure(url, f"redirects more than {_MAX_REDIRECTS} times. Use the file's final address.")

    def _store(self, url: str, fetched: Fetched, hops: tuple[str, ...]) -> bool:
        entry = _Entry(_CACHE_VERSION, files.sha256(fetched.body), fetched.content_type, fetched.body, hops)
        try:
            files.write(self._folder, _entry_name(url), msgspec.msgpack.encode(entry))
        except UnverifiedError:
            return False
        return True

    def _check_host(self, target: str, url: str) -> None:
        verb = "is on" if target == url else "redirects to"
        try:
            host = _host(target)
        except ValueError:
            raise _failure(url, f"{verb} no valid http or https host. Correct the address.") from None
        if host not in self._hosts:
            hosts = ", ".join(f'"{name}"' for name in (*sorted(self._hosts - {*DEFAULT_HOSTS}), host))
            cure = f"To allow it, put this under [assets] in {CONFIG_FILE}: hosts = [{hosts}]"
            raise _failure(url, f"{verb} {host}, which is not an allowed host. {cure}")

    def _too_slow(self, url: str) -> InputError:
        return _failure(url, f"did not arrive within {self._timeout:g} s. Try again, or raise timeout under [assets].")


def _host(url: str) -> str:
    """The host as the config names it: with its port, unless that is the scheme's usual one."""
    parts = urlsplit(url)
    name = (parts.hostname or "").encode("idna").decode()
    if parts.scheme not in _PORTS or "\\" in parts.netloc or not re.fullmatch(r"[\w.:-]+", name):
        raise ValueError(url)
    name = f"[{name}]" if ":" in name else name
    return name if parts.port in (None, _PORTS[parts.scheme]) else f"{name}:{parts.port}"


def _configured_host(typed: str) -> str:
    """People paste whole addresses, too."""
    typed = typed.strip()
    try:
        return _host(typed if "://" in typed else f"{'http' if typed.endswith(':80') else 'https'}://{typed}")
    except ValueError:
        cure = 'Name each in full, like "cdn.example.com" or "localhost:8080".'
        raise UsageError(redact(f"{CONFIG_FILE}: {typed} under [assets] hosts is not a host. {cure}")) from None


def _body(url: str, response: "httpx.Response", fetch: Future[Fetched]) -> bytes:
    if response.status_code != 200:
        raise _failure(url, f"answered with status {response.status_code}. Check the address, or try again later.")
    too_large = _failure(url, f"is over {files.MAX_FILE_BYTES // 1_000_000} MB. Use a smaller file.")
    if int(response.headers.get("content-length", 0)) > files.MAX_FILE_BYTES:
        raise too_large
    if "," in response.headers.get("content-encoding", ""):
        raise _failure(url, "is compressed more than once, so its size cannot be capped. Serve it plain.")
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > files.MAX_FILE_BYTES:
            raise too_large
        if fetch.done():
            raise TimeoutError
    return bytes(body)


def _mismatch(fetched: Fetched, kind: str) -> str:
    """Why this is not the kind of file that was asked for. Servers and captive portals send error pages as 200."""
    start = fetched.body[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    media_type = fetched.content_type.partition(";")[0].strip().lower()
    match kind:
        case "font":
            fits = fetched.body.startswith(_FONT_SIGNATURES)
        case "image":
            svg = media_type == "image/svg+xml" and start.startswith(b"<") and not _WEB_PAGE.match(start)
            fits = svg or bool(_IMAGE.match(fetched.body))
        case "stylesheet":
            fits = media_type in ("text/css", "") and not start.startswith((b"<", b"{"))
        case "script":
            fits = ("script" in media_type or media_type in ("application/octet-stream", "")) and not start.startswith(
                b"<"
            )
        case _:
            fits = True
    sent = f"{media_type or 'something else'}, {len(fetched.body):,} bytes"
    return "" if fits else f"is not a usable {kind}: the server sent {sent}, perhaps an error page. Check the address."


def _failure(url: str, problem: str) -> InputError:
    return InputError(f"{redact(url)[:300]} {redact(problem)}")


def _entry_name(url: str) -> str:
    return f"{files.sha256(url.encode(errors='replace'))}.msgpack"


@cache
def _trust() -> "ssl.SSLContext":
    """Loading the certificates takes longer than most fetches."""
    import httpx

    return httpx.create_ssl_context()
