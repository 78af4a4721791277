"""For the publishing tests: a web server that keeps its requests, shell scripts, and a small project."""

import datetime
import json
import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import BaseServer
from subprocess import PIPE
from typing import IO, Any
from zoneinfo import ZoneInfo

from msgspec import Struct

# A zone where it is about noon, so that no test straddles midnight.
NOON_ZONE = f"Etc/GMT{datetime.datetime.now(datetime.UTC).hour - 12:+d}"
TOO_LONG = "Far too long for the card " * 4

_PATIENCE = 120  # seconds
_TEMPLATE = '<body style="margin:40px;background:#fff;font:28px sans-serif;white-space:nowrap">{{ title }}</body>'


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


class Site:
    """A small project, driven through the real command line."""

    def __init__(self, root: Path, config: str = "") -> None:
        self.root = root
        for folder in ("cards", "templates"):
            (root / folder).mkdir(parents=True)
        (root / "templates/plain.html").write_text(_TEMPLATE)
        self.configure(config)
        # These are all that a run has: no home and no PATH, as under `env -i`.
        self.environment = {name: os.environ[name] for name in ("CARDGATE_BROWSER",) if name in os.environ}
        self.program: list[str | Path] = [Path(sys.executable).with_name("cardgate")]

    def configure(self, config: str) -> None:
        (self.root / "cardgate.toml").write_text(f'timezone = "{NOON_ZONE}"\n{config}')

    def post(self, name: str, *titles: str, day: int | None = None, size: str = "400x300") -> None:
        deck = {"template": "plain", "size": size, "caption": f"About {name}"}
        if day is not None:
            deck["date"] = str(datetime.datetime.now(ZoneInfo(NOON_ZONE)).date() + datetime.timedelta(day))
        slides = [{"title": title, "alt": f"Says {title}"} for title in titles or ["Hello there"]]
        (self.root / f"cards/{name}.json").write_text(json.dumps({**deck, "slides": slides}))

    def start(self, *arguments: str, **more: Any) -> subprocess.Popen[str]:
        command = [*self.program, "--project", self.root, *arguments]
        return subprocess.Popen(command, cwd="/", env=self.environment, stdout=PIPE, stderr=PIPE, text=True, **more)

    def run(self, *arguments: str, code: int = 0, **more: Any) -> tuple[str, str]:
        process = self.start(*arguments, **more)
        out, err = finish(process)
        assert (process.returncode, "Traceback" in err) == (code, False), out + err
        return out, err

    def publish(self, *arguments: str, code: int = 0, **more: Any) -> dict[str, Any]:
        return dict(json.loads(self.run("publish", "--format", "json", *arguments, code=code, **more)[0]))

    def lines(self, name: str) -> list[Any]:
        """What a script appended to a file, one JSON document after another."""
        path = self.root / name
        text = path.read_text() if path.exists() else ""
        return list(json.loads("[" + text.replace("}\n{", "},{") + "]"))

    def published(self) -> list[str]:
        return sorted(path.name for path in self.root.glob("published/*"))


def states(run: dict[str, Any]) -> dict[str, str]:
    return {f"{each['post']}>{each['destination']}": each["state"] for each in run["deliveries"]}


def finish(process: subprocess.Popen[str]) -> tuple[str, str]:
    """Its stdout and stderr. One that does not end is killed, and fails the test."""
    try:
        return process.communicate(timeout=_PATIENCE)
    finally:
        process.kill()


def first_line(pipe: IO[str]) -> str:
    assert select.select([pipe], [], [], _PATIENCE)[0], "nothing was printed"
    return pipe.readline()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
