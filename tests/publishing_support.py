"""What the publishing tests send to: a web server that keeps its requests, and shell scripts."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import BaseServer

from msgspec import Struct


class Request(Struct):
    path: str
    headers: Message
    body: bytes
    at: float


class Reply(Struct):
    status: int | str  # or "hang up", or "stall"
    headers: dict[str, str] = {}
    body: bytes = b""


class Receiver(Struct):
    url: str = ""
    requests: list[Request] = []
    replies: list[Reply] = []  # given in turn, and then 200


@contextmanager
def serving(server: BaseServer) -> Iterator[None]:
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def receiver() -> Iterator[Receiver]:
    state = Receiver()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            state.requests.append(Request(self.path, self.headers, body, time.time()))
            reply = state.replies.pop(0) if state.replies else Reply(200)
            if reply.status == "stall":
                self.rfile.read()
            if isinstance(reply.status, int):
                self.send_response(reply.status)
                for name, value in reply.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body)

        def do_GET(self) -> None:
            self.do_POST()

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    state.url = f"http://127.0.0.1:{server.server_port}"
    with serving(server):
        yield state


def script(root: Path, body: str, name: str = "post.sh") -> None:
    (root / name).write_text(f"#!/bin/sh\n{body}\n")
    (root / name).chmod(0o755)
