"""One HTTP request under one deadline, with its failures sorted by whether the server could have acted."""

import asyncio
import datetime
import functools
import os
import ssl
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx
from msgspec import Struct

from cardgate import VERSION
from cardgate.model.errors import RefusedError, UnknownError
from cardgate.redact import QUOTED_BYTES, Secrets

Part = tuple[str, tuple[str | None, bytes, str | None]]  # field, (file name, content, media type)

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.UnsupportedProtocol)


# Statuses that say nothing was done. Not among them: 302 and 303, which many services answer after acting; 409, which
# can mean that this key is being handled; 499, a proxy giving up; and a 5xx, which can follow the work.
_REFUSALS = {301, 307, 308, *range(400, 499), 501} - {409}
_LONGEST_PAUSE = 7 * 86_400
_LONGEST_ANSWER = 8_000_000


class Response(Struct, frozen=True):
    status: int
    headers: Mapping[str, str]
    summary: str  # host, status and the end of the body, without secrets
    body: bytes = b""  # empty unless it was asked for and arrived whole

    def failure(self) -> RefusedError | UnknownError:
        pause = self.pause("retry-after")
        # A bare 503 is also what some proxies say when the application behind them is slow or dies mid-request.
        if self.status in _REFUSALS or (self.status == 503 and pause is not None):
            return RefusedError(self.summary, pause)
        return UnknownError(self.summary)

    def pause(self, header: str) -> float | None:
        """Seconds to wait, from a header that holds seconds, or a moment in any of the usual forms."""
        text, now = self.headers.get(header, ""), time.time()
        try:
            if text.isdecimal():
                wait = float(text) - (now if header.endswith("reset") and float(text) > _LONGEST_PAUSE else 0)
            else:
                moment = datetime.datetime.fromisoformat(text) if text[:4].isdecimal() else parsedate_to_datetime(text)
                wait = moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp() - now
        except (ValueError, OverflowError):
            return None
        return min(max(wait, 0), _LONGEST_PAUSE)


class _Upload(httpx.AsyncByteStream):
    """A request's body. A piece counts as sent from the moment that it is taken, so `unsent` is certain."""

    def __init__(self, request: httpx.Request) -> None:
        assert isinstance(request.stream, httpx.AsyncByteStream)
        self._pieces = request.stream
        self.unsent = int(request.headers.get("Content-Length", 0))

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for piece in self._pieces:
            self.unsent -= len(piece)
            yield piece


def build(
    method: str, url: str, headers: Mapping[str, str], parts: Sequence[Part] = (), content: bytes | None = None
) -> httpx.Request:
    # The library's own messages would quote the URL or the header, and either may be a secret.
    for name, value in headers.items():
        if not (name + value).isascii() or not (name + value).isprintable() or " " in name or ":" in name:
            raise RefusedError(f"The header {name} has a line break or another character that HTTP does not allow.")
    with suppress(httpx.InvalidURL, UnicodeError):
        sent = httpx.Headers({"User-Agent": f"cardgate/{VERSION}"})
        sent.update({name: value.strip() for name, value in headers.items()})
        request = httpx.Request(method, url, headers=sent, files=parts or None, content=content)
        if request.url.scheme in ("http", "https") and request.url.host and (request.url.port or 0) < 65_536:
            return request
    raise RefusedError("The URL is not a web address. It should look like https://example.com/hook.")


def exchange(request: httpx.Request, timeout: float, secrets: Secrets, *, read: bool = False) -> Response:
    """Send once. Redirects are not followed: they would carry secrets elsewhere, or turn a POST into a GET."""
    return asyncio.run(_exchange(request, timeout, secrets, read))


async def _exchange(request: httpx.Request, timeout: float, secrets: Secrets, read: bool) -> Response:
    host, upload = request.url.host, _Upload(request)
    request = httpx.Request(request.method, request.url, headers=request.headers, stream=upload)
    try:
        # Connecting gives up first, since that failure is certain to have posted nothing.
        client = httpx.AsyncClient(
            timeout=httpx.Timeout(None, connect=timeout / 3),
            verify=_certificates(*map(os.environ.get, ("SSL_CERT_FILE", "SSL_CERT_DIR"))),
        )
    except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
        raise RefusedError(f"Check the proxy and certificate variables: {secrets.quote(str(error))}") from None
    deadline = asyncio.get_running_loop().time() + timeout
    async with client:
        try:
            async with asyncio.timeout_at(deadline):
                response = await client.send(request, stream=True)
        except _NEVER_SENT as error:
            raise RefusedError(f"{host} could not be reached: {_reason(error, secrets)}") from None
        except TimeoutError:
            raise UnknownError(f"{host} did not answer within {timeout:g} s.") from None
        except httpx.HTTPError as error:
            if upload.unsent > 0:
                cure = "Check the credentials, and how large a request it takes."
                raise RefusedError(f"{host} closed the connection before the whole post was sent. {cure}") from None
            raise UnknownError(f"{host} gave no answer: {_reason(error, secrets)}") from None
        summary = f"{host} answered {response.status_code}"
        # The status has decided. The body of a success is never shown, as it may hand out new secrets.
        body = (
            await _body(response, deadline, _LONGEST_ANSWER if read else QUOTED_BYTES)
            if read or not response.is_success
            else b""
        )
        if (
            not response.is_success
            and len(body) <= QUOTED_BYTES
            and (said := secrets.quote(body.decode(errors="replace")))
        ):
            summary += f": {said}"
        await response.aclose()
    return Response(response.status_code, response.headers, summary.removesuffix(".") + ".", body)


@functools.cache
def _certificates(*_settings: str | None) -> ssl.SSLContext:
    """Loading them takes longer than most calls do."""
    return httpx.create_ssl_context()


async def _body(response: httpx.Response, deadline: float, most: int) -> bytes:
    """All of a short body, or nothing: a cut one could end in part of a secret."""
    body = b""
    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout_at(deadline):
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > most:
                    return b""
        return body
    return b""


def _reason(error: Exception, secrets: Secrets) -> str:
    return (secrets.quote(str(error)) or type(error).__name__).removesuffix(".") + "."
