"""The remote asset cache, against a local server."""

import gzip
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cardgate.capture import remote
from cardgate.capture.remote import RemoteAssets
from cardgate.config import AssetSettings
from cardgate.model.errors import InputError, UsageError

FONT = b"wOF2" + bytes(40)
LASTING = {"Cache-Control": "max-age=600"}
ERROR_PAGE = (200, {"Content-Type": "text/html"}, b"<!doctype html><h1>Sign in</h1>")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        status, headers, body = self.server.routes.get(self.path, (404, {}, b""))
        if self.headers["If-None-Match"] == headers.get("ETag", ""):
            status, body = 304, b""
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body)
            while self.path == "/drip" and not self.server.closing.wait(0.02):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def serve():
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.routes, server.requests = {"/font": (200, {"Content-Type": "font/woff2", **LASTING}, FONT)}, []
        server.closing = threading.Event()
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield serve
    for server in servers:
        server.closing.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def new_run(server, tmp_path):
    return lambda **settings: RemoteAssets(AssetSettings(**{"hosts": (server.host,)} | settings), tmp_path)


def test_fetched_once_then_offline(server, new_run):
    assets, url = new_run(), f"{server.url}/font"
    with ThreadPoolExecutor(8) as pool:
        assert {fetched.body for fetched in pool.map(assets.get, [url] * 16, ["font"] * 16)} == {FONT}
    assert new_run().get(f"{url}#iefix", "font").content_type == "font/woff2"
    [request] = server.requests
    assert "Chrome/" in request["User-Agent"]


def test_reading_the_cache_needs_no_http_client(server, new_run, tmp_path):
    new_run().get(f"{server.url}/font")
    code = f"""
import pathlib, sys
from cardgate.capture.remote import AssetSettings, RemoteAssets
assets = RemoteAssets(AssetSettings(hosts=({server.host!r},)), pathlib.Path({str(tmp_path)!r}))
print(len(assets.get({server.url!r} + "/font").body), "httpx" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "44 False\n"


def test_another_host_is_refused_with_the_line_to_add(server, new_run):
    with pytest.raises(InputError) as refusal:
        new_run(hosts=()).get(f"http://ada:hunter2@{server.host}/font?token=hunter2")
    assert f'hosts = ["{server.host}"]' in str(refusal.value)
    assert "hunter2" not in str(refusal.value)
    assert not server.requests


def test_each_redirect_is_checked_even_from_the_cache(server, serve, new_run):
    other, url = serve(), f"{server.url}/moved"
    server.routes["/moved"] = (302, {"Location": f"{other.url}/font"}, b"")
    with pytest.raises(InputError, match=f"redirects to {other.host}"):
        new_run().get(url, "font")
    assert not other.requests
    assert new_run(hosts=(server.host, f"{other.url}/")).get(url, "font").url == f"{other.url}/font"
    with pytest.raises(InputError, match=f"redirects to {other.host}"):
        new_run().get(url, "font")


@pytest.mark.parametrize(
    ("route", "kind", "words"),
    [
        *((ERROR_PAGE, kind, f"not a usable {kind}") for kind in ("font", "stylesheet", "script", "image")),
        ((200, {"Content-Type": "font/woff2"}, b"Not found"), "font", "not a usable font"),
        ((503, {}, FONT), "font", "status 503"),
        ((302, {"Location": "/bad"}, b""), "font", "redirects more than 5"),
        ((200, {"Content-Length": "99"}, FONT), "font", "could not be fetched"),
        ((200, {"Content-Length": "25000001"}, b""), "other", "over 25 MB"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(25_000_001), 1)), "other", "over 25 MB"),
    ],
)
def test_a_bad_answer_fails_and_is_not_cached(server, new_run, tmp_path, route, kind, words):
    server.routes["/bad"] = route
    with pytest.raises(InputError, match=words):
        new_run().get(f"{server.url}/bad", kind)
    assert not list(tmp_path.glob(".cardgate/assets/*"))


@pytest.mark.parametrize(
    ("kind", "media_type", "body"),
    [
        ("stylesheet", "text/css; charset=utf-8", b"a{}"),
        ("script", "text/javascript", b"1"),
        ("image", "image/svg+xml", b"<?xml version='1.0'?><svg/>"),
        ("image", "application/octet-stream", b"\x89PNG\r\n"),
    ],
)
def test_each_kind_is_accepted(server, new_run, kind, media_type, body):
    server.routes["/a"] = (200, {"Content-Type": media_type}, body)
    assert new_run().get(f"{server.url}/a", kind).body == body


def test_the_timeout_covers_the_whole_fetch(server, new_run):
    server.routes["/drip"] = (200, {}, b"")
    with pytest.raises(InputError, match=r"within 0\.3 s"):
        new_run(timeout=0.3).get(f"{server.url}/drip")


@pytest.mark.parametrize(("pause", "requests"), [(3600, 1), (-1, 2)])
def test_a_failure_is_retried_only_after_a_pause(server, new_run, monkeypatch, pause, requests):
    monkeypatch.setattr(remote, "_RETRY_SECONDS", pause)
    assets = new_run()
    for _ in range(2):
        with pytest.raises(InputError, match="404"):
            assets.get(f"{server.url}/missing")
    assert len(server.requests) == requests


def test_an_unwritable_cache_does_not_fail_the_card(server, new_run, tmp_path):
    (tmp_path / ".cardgate").touch()
    assets = new_run()
    assert [assets.get(f"{server.url}/font").body for _ in range(2)] == [FONT, FONT]
    assert len(server.requests) == 1


def test_a_damaged_or_forgotten_entry_is_fetched_again(server, new_run, tmp_path):
    assets, url = new_run(), f"{server.url}/font"
    assets.get(url)
    [entry] = (tmp_path / ".cardgate/assets").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"wOF2", b"wOFF"))
    assert new_run().get(url).body == FONT
    assets.forget(url)
    assert assets.get(url).body == FONT
    assert len(server.requests) == 3


def test_a_host_setting_that_names_no_host(new_run):
    with pytest.raises(UsageError, match="not a host"):
        new_run(hosts=("*",))


@pytest.mark.parametrize(
    ("headers", "second"),
    [
        ({}, b"Tuesday"),
        ({"Cache-Control": "no-store"}, b"Tuesday"),
        ({"Cache-Control": "max-age=600", "Age": "700"}, b"Tuesday"),
        ({"Expires": "0"}, b"Tuesday"),
        ({"Cache-Control": "public, max-age=600"}, b"Monday"),
        ({"Expires": "Fri, 01 Jan 2100 00:00:00 GMT"}, b"Monday"),
        ({"ETag": '"unchanged"'}, b"Monday"),
    ],
)
def test_a_copy_is_used_only_while_http_says_so(server, new_run, headers, second):
    server.routes["/today"] = (200, headers, b"Monday")
    new_run().get(f"{server.url}/today")
    server.routes["/today"] = (200, headers, b"Tuesday")
    assert new_run().get(f"{server.url}/today").body == second
