"""A loopback HTTP server: one page, its calls, and pictures."""

import errno
import os
import re
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cardgate.model.errors import CardgateError, UnverifiedError, UsageError
from cardgate.redact import redact

Call: TypeAlias = Callable[[bytes], object]  # a JSON body in, a document out

_ADDRESS = "127.0.0.1"
_USUAL_PORT = 8642
_LONGEST_BODY = 500_000
# Any port, so that a tunnel may forward another.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
_WRITING = ("save",)
_SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
_PICTURES = {".png": "image/png", ".jpg": "image/jpeg", ".webp": "image/webp"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@contextmanager
def serving(page: bytes, picture: Callable[[str], bytes], calls: Mapping[str, Call], port: int | None) -> Iterator[str]:
    """Gives the page's address. `picture` takes a path. It and the calls run in threads, so none holds up another."""
    config = uvicorn.Config(
        _application(page, picture, calls),
        headers=list(_HEADERS.items()),
        log_level="critical",
        lifespan="off",
        ws="none",
    )
    server = uvicorn.Server(config)
    with _listen(port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{_ADDRESS}:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((_ADDRESS, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(0)
        raise UsageError(f"The preview cannot listen there: {error.strerror}. Choose another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's body waits 40 ms
    return listener


def _application(page: bytes, picture: Callable[[str], bytes], calls: Mapping[str, Call]) -> Starlette:
    def get(request: Request) -> Response:
        path = request.path_params["path"]
        _refuse_strangers(request, link=not path)
        if path in ("", "index.html"):
            return Response(page, media_type="text/html")
        if kind := _PICTURES.get(PurePosixPath(path).suffix):
            with suppress(UnverifiedError, OSError):
                return Response(picture(path), media_type=kind)
        raise HTTPException(HTTPStatus.NOT_FOUND, "There is no such picture in the output folder.")

    async def post(request: Request) -> Response:
        _refuse_strangers(request, link=False)
        call, length = calls.get(request.path_params["name"]), request.headers.get("Content-Length", "")
        if not call:
            raise HTTPException(HTTPStatus.NOT_FOUND, "There is no such call.")
        if request.path_params["name"] in _WRITING and not ("Origin" in request.headers and _is_our_account(request)):
            raise HTTPException(HTTPStatus.FORBIDDEN, "Only the page can save, and only for whoever runs the preview.")
        if request.headers.get("Content-Type", "").partition(";")[0] != "application/json":
            raise HTTPException(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send JSON.")
        if not length.isdecimal() or int(length) > _LONGEST_BODY:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "That is far more than a card holds. Shorten it.")
        try:
            answer = await run_in_threadpool(call, await request.body())
        except (CardgateError, msgspec.DecodeError, UnicodeError) as error:
            raise HTTPException(HTTPStatus.BAD_REQUEST, str(error)) from None
        except Exception as error:  # the author should see it, and the server should live on
            raise HTTPException(HTTPStatus.INTERNAL_SERVER_ERROR, redact(f"{type(error).__name__}: {error}")) from None
        return Response(msgspec.json.encode(answer), media_type="application/json")

    return Starlette(routes=[Route("/{path:path}", get), Route("/{name}", post, methods=["POST"])])


def _refuse_strangers(request: Request, *, link: bool) -> None:
    """A `link` from another site may open the page. It cannot read it."""
    host = request.headers.get("Host", "")
    same_origin = request.headers.get("Origin", f"http://{host}") == f"http://{host}"
    same_site = link or request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    if not (_OWN_HOST.fullmatch(host) and same_origin and same_site):
        raise HTTPException(HTTPStatus.FORBIDDEN, "The preview answers only its own page, on this machine.")


def _is_our_account(request: Request) -> bool:
    """Any account on the machine can reach the port. Linux says whose each connection is."""
    tables = [table for table in _SOCKET_TABLES if table.exists()]
    if not tables or not request.client:
        return True
    ends = f":{request.client.port:04X}", f":{request.scope['server'][1]:04X}"
    sockets = (line.split() for table in tables for line in table.read_text().splitlines()[1:])
    owners = [int(row[7]) for row in sockets if (row[1][-5:], row[2][-5:]) == ends and row[3] == "01"]  # established
    return bool(owners) and set(owners) <= {os.geteuid(), 0}
