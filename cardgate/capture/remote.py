"""A URL in, its bytes out: from the cache while HTTP says that they are fresh, or else from an allowed host."""

import math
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
from msgspec.structs import replace

from cardgate.capture.freshness import seconds_fresh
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

_CACHE_VERSION = 2
_STEADY_KINDS = ("font", "stylesheet", "script")  # an old copy of one says nothing untrue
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
_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|....ftyp|II\*\0|MM\0\*|BM|\0\0[\1\2]\0|\xff\x0a|....JXL ", re.DOTALL
)
_WEB_PAGE = re.compile(rb"<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)


class Fetched(Struct, frozen=True):
    body: bytes
    content_type: str
    url: str = ""  # where the redirects ended; a stylesheet's relative URLs start from here
    stale: str = ""  # why this picture or data could not be confirmed as current


class _Entry(Struct, frozen=True):
    version: int
    sha256: str
    content_type: str
    body: bytes
    hops: tuple[str, ...]  # each redirect's target, redacted
    # The first format had none of these, so its entries are stale.
    fresh_until: float = 0
    etag: str = ""
    last_modified: str = ""


class _Unreachable(InputError):
    """The host gave no answer about the file, so the cache's copy may still be right."""


class RemoteAssets:
    """One run's remote files. Safe to share between threads."""

    def __init__(self, settings: AssetSettings, root: Path) -> None:
        self._timeout = settings.timeout
        self._folder = root / settings.cache
        self._hosts = {*DEFAULT_HOSTS, *map(_configured_host, settings.hosts)}
        self._lock = threading.Lock()
        self._fetches: dict[str, Future[Fetched | None]] = {}
        self._retry_at: dict[str, float] = {}
        self._silent_until: dict[str, float] = {}  # by host, once it has let a request time out

    def get(self, url: str, kind: str = "other") -> Fetched:
        """Blocks for at most the timeout. `kind` is "font", "stylesheet", "script", "image" or "other"."""
        url = url.partition("#")[0]
        self._check_host(url, url)
        entry = self._entry(url, kind)
        if entry and entry.fresh_until > time.time():
            return _fetched(url, entry)
        try:
            if entry and self._silent_until.get(_host(url), 0) > time.monotonic():
                raise self._too_slow(url)
            return self._ask_host(url, kind)
        except _Unreachable as error:
            if not entry:
                raise
            return replace(_fetched(url, entry), stale="" if kind in _STEADY_KINDS else str(error))

    def forget(self, url: str) -> None:
        """Drop a copy that the browser could not decode, so that it is fetched again."""
        url = url.partition("#")[0]
        with self._lock, suppress(OSError):
            self._fetches.pop(url, None)
            (self._folder / _entry_name(url)).unlink()

    def _entry(self, url: str, kind: str) -> _Entry | None:
        """The stored copy, fresh or not, if it is whole and of this kind, and its hosts are still allowed."""
        try:
            entry = msgspec.msgpack.decode(files.read(self._folder, _entry_name(url), _MAX_ENTRY_BYTES), type=_Entry)
            for hop in entry.hops:
                self._check_host(hop, url)
        except (InputError, UnverifiedError, msgspec.DecodeError):
            return None
        whole = entry.version <= _CACHE_VERSION and entry.sha256 == files.sha256(entry.body)
        return entry if whole and not _mismatch(_fetched(url, entry), kind) else None

    def _ask_host(self, url: str, kind: str) -> Fetched:
        """However many cards want a file, its host is asked once in a run."""
        with self._lock:
            if url not in self._fetches or self._retry_at.get(url, math.inf) < time.monotonic():
                self._retry_at.pop(url, None)
                self._fetches[url] = Future()
                # In a thread of its own, not even a stalled name look-up outlasts the timeout.
                threading.Thread(target=self._fetch, args=(url, kind, self._fetches[url]), daemon=True).start()
            fetch = self._fetches[url]
        if not wait([fetch], self._timeout).done:
            self._silent_until[_host(url)] = time.monotonic() + _RETRY_SECONDS
            with suppress(InvalidStateError):
                fetch.set_exception(self._too_slow(url))
        try:
            fetched = fetch.result()
            if fetched is None and (entry := self._entry(url, kind)):
                fetched = _fetched(url, entry)
            if problem := _mismatch(fetched, kind) if fetched else "has gone from the cache. Run it again.":
                raise _failure(url, problem)
        except InputError:
            with self._lock:
                self._retry_at.setdefault(url, time.monotonic() + _RETRY_SECONDS)
            raise
        assert fetched
        return fetched

    def _fetch(self, url: str, kind: str, fetch: Future[Fetched | None]) -> None:
        """The answer is None if it is now in the cache, so that a run's photos do not pile up in memory."""
        with suppress(InvalidStateError):  # the callers gave up waiting
            try:
                entry, final_url, may_store = self._download(url, self._entry(url, kind), fetch)
                fetched = Fetched(entry.body, entry.content_type, final_url)
                stored = may_store and not _mismatch(fetched, kind) and self._store(url, entry)
            except Exception as error:
                fetch.set_exception(error)
            else:
                fetch.set_result(None if stored and final_url == _fetched(url, entry).url else fetched)

    def _download(self, url: str, known: _Entry | None, fetch: Future[Fetched | None]) -> tuple[_Entry, str, bool]:
        """The file, the address where the redirects ended, and whether it may be kept."""
        import httpx  # slow to load, and most runs fetch nothing

        hops: list[str] = []
        target, lifetime = url, math.inf
        try:
            with httpx.Client(headers=_HEADERS, timeout=self._timeout, verify=_trust()) as client:
                while len(hops) <= _MAX_REDIRECTS:
                    same = known if known and known.hops == tuple(hops) else None
                    asked = {"If-None-Match": same.etag, "If-Modified-Since": same.last_modified} if same else {}
                    with client.stream(
                        "GET", target, headers={name: text for name, text in asked.items() if text}
                    ) as response:
                        headers = response.headers
                        lifetime = min(lifetime, seconds_fresh(response.status_code, headers))
                        if response.next_request is None:
                            if not same or response.status_code != 304:
                                body = _body(url, response, fetch)
                                same = _Entry(
                                    0,
                                    files.sha256(body),
                                    headers.get("content-type", "")[:200],
                                    body,
                                    tuple(hops),
                                    0,
                                    headers.get("etag", ""),
                                    headers.get("last-modified", ""),
                                )
                            entry = replace(same, version=_CACHE_VERSION, fresh_until=time.time() + lifetime)
                            return entry, target, "no-store" not in headers.get("cache-control", "").lower()
                        target = str(response.next_request.url)
                    self._check_host(target, url)
                    hops.append(redact(target))
        except httpx.TimeoutException:
            raise self._too_slow(url) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as error:
            problem = f"could not be fetched: {str(error).rstrip('.')}. Check the address and the network."
            raise _failure(url, problem, _Unreachable) from None
        raise _failure(url, f"redirects more than {_MAX_REDIRECTS} times. Use the file's final address.")

    def _store(self, url: str, entry: _Entry) -> bool:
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
        return _failure(
            url, f"did not arrive within {self._timeout:g} s. Try again, or raise timeout under [assets].", _Unreachable
        )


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


def _body(url: str, response: "httpx.Response", fetch: Future[Fetched | None]) -> bytes:
    if response.status_code != 200:
        kind = _Unreachable if response.status_code >= 500 or response.status_code == 429 else InputError
        raise _failure(
            url, f"answered with status {response.status_code}. Check the address, or try again later.", kind
        )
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


def _failure(url: str, problem: str, kind: type[InputError] = InputError) -> InputError:
    return kind(f"{redact(url)[:300]} {redact(problem)}")


def _fetched(url: str, entry: _Entry) -> Fetched:
    return Fetched(entry.body, entry.content_type, entry.hops[-1] if entry.hops else url)


def _entry_name(url: str) -> str:
    return f"{files.sha256(url.encode(errors='replace'))}.msgpack"


@cache
def _trust() -> "ssl.SSLContext":
    """Loading the certificates takes longer than most fetches."""
    import httpx

    return httpx.create_ssl_context()
