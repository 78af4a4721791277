"""A deck at an address, from a real local server."""

import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import openpyxl
import pytest

SHEET = "post,template,size,title\nhello,carousel,600x400,{}\n"
ID = "1AbCdEfGhIjKlMnOpQrStUvWxYz"


@pytest.fixture
def host():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = server.answers.get(self.path, (404, b""))
            self.send_response(status)
            self.send_header("Cache-Control", "max-age=3600")
            self.send_header("Content-Length", str(len(body)))
            if status == 307:
                self.send_header("Location", body.decode())
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.url = {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_share_link_is_fetched_on_every_run_and_kept_out_of_the_report(cardgate, write, host, tmp_path):
    host.answers[f"/spreadsheets/d/{ID}/export?format=csv&gid=7"] = 307, b"/file"
    link, seen = f"{host.url}/spreadsheets/d/{ID}/edit?usp=sharing#gid=7", set()
    write("cardgate.toml", f'decks = ["{link}"]')
    for title, arguments in (("One", [link]), ("Two", [])):
        host.answers["/file"] = 200, SHEET.format(title).encode()
        run = cardgate("render", *arguments, "--format", "json")
        assert (run.code, ID in run.stdout) == (0, False)
        seen.add(run.cards["hello/1@600x400"]["sha256"])
    assert len(seen) == 2
    write("cards/other.yaml", "template: carousel\nsize: 600x400\ntitle: Other")
    assert cardgate("render", "cards/other.yaml").code == 0
    assert len(cardgate("check", "--format", "json").cards) == 2


def test_a_workbook_is_told_by_its_bytes(cardgate, host):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for line in SHEET.format("One").split():
        book.active.append(line.split(","))
    book.save(file)
    host.answers["/download"] = 200, file.getvalue()
    assert list(cardgate("render", f"{host.url}/download", "--format", "json").cards) == ["hello/1@600x400"]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((200, b"<!DOCTYPE html><title>Sign in</title>"), "sign in"),
        ((403, b""), "Share it"),
        ((500, b""), "status 500"),
    ],
)
def test_a_sheet_that_cannot_be_had_is_unverified_and_the_old_copy_never_goes(
    cardgate, write, host, tmp_path, answer, words
):
    write("cardgate.toml", f'decks = ["{host.url}/posts.csv?token=hunter2hunter2"]')
    write("cards/local.yaml", "template: carousel\nsize: 600x400\ntitle: Local")
    host.answers["/posts.csv?token=hunter2hunter2"] = 200, SHEET.format("One").encode()
    assert cardgate("render").code == 0
    host.answers["/posts.csv?token=hunter2hunter2"] = answer
    run = cardgate("publish")
    assert (run.code, words in run.stdout, "hunter2" in run.stdout + run.stderr) == (3, True, False)
    assert [path.name for path in (tmp_path / "published").iterdir() if path.name[0] != "."] == ["local"]
