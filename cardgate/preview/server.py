"""A loopback HTTP server: one page, its calls, and the pictures in one folder."""

import errno
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path, PurePosixPath
from typing import TypeAlias
from urllib.parse import unquote

import msgspec

from cardgate.errors import CardgateError, UnverifiedError, UsageError
from cardgate.redact import redact
from cardgate.store import files

Call: TypeAlias = Callable[[bytes], object]  # a JSON body in, a document out

_ADDRESS = "127.0.0.1"
_USUAL_PORT = 8642
_LONGEST_BODY = 500_000
# Any port, so that a tunnel may forward another.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
_PICTURES = {".png": "image/png", ".jpg": "image/jpeg", ".webp": "image/webp"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Server(ThreadingHTTPServer):
    request_queue_size = 64
    page: bytes
    out: Path
    calls: Mapping[str, Call]


@contextmanager
def serving(page: bytes, out: Path, calls: Mapping[str, Call], port: int | None) -> Iterator[str]:
    """Gives the page's address. Requests have threads of their own, so a long run never holds up a picture."""
    with _listen(port) as server:
        server.page, server.out, server.calls = page, out, calls
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://{_ADDRESS}:{server.server_port}/"
        finally:
            server.shutdown()


def _listen(port: int | None) -> _Server:
    try:
        return _Server((_ADDRESS, _USUAL_PORT if port is None else port), _Handler)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(0)
        raise UsageError(f"The preview cannot listen there: {error.strerror}. Choose another --port.") from None


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def do_GET(self) -> None:
        path = unquote(self.path.partition("?")[0])
        # A link from another site may open the page. It cannot read it.
        if not self._is_own(link=path == "/"):
            return None
        if path in ("/", "/index.html"):
            return self._send(HTTPStatus.OK, "text/html; charset=utf-8", self.server.page)
        if kind := _PICTURES.get(PurePosixPath(path).suffix):
            with suppress(UnverifiedError, OSError):
                return self._send(HTTPStatus.OK, kind, files.read(self.server.out, path[1:]))
        return self._refuse(HTTPStatus.NOT_FOUND, "There is no such picture in the output folder.")

    def do_POST(self) -> None:
        if not self._is_own(link=False):
            return None
        call, length = self.server.calls.get(self.path[1:]), self.headers.get("Content-Length", "")
        if not call:
            return self._refuse(HTTPStatus.NOT_FOUND, "There is no such call.")
        if self.headers.get_content_type() != "application/json":
            return self._refuse(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send JSON.")
        if not re.fullmatch(r"\d{1,9}", length) or int(length) > _LONGEST_BODY:
            return self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "That is far more than a card holds. Shorten it.")
        try:
            answer = msgspec.json.encode(call(self.rfile.read(int(length))))
        except (CardgateError, msgspec.DecodeError, UnicodeError) as error:
            return self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except Exception as error:  # the author should see it, and the server should live on
            return self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, f"{type(error).__name__}: {redact(str(error))}")
        return self._send(HTTPStatus.OK, "application/json", answer)

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for verdicts."""

    def _is_own(self, *, link: bool) -> bool:
        host = self.headers.get("Host", "")
        same_origin = self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        same_site = link or self.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        if _OWN_HOST.fullmatch(host) and same_origin and same_site:
            return True
        self._refuse(HTTPStatus.FORBIDDEN, "The preview answers only its own page, on this machine.")
        return False

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(status, "text/plain; charset=utf-8", reason.encode())

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": kind, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
