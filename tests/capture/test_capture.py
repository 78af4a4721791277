"""The capture is true, private to its card, and survives the browser's faults."""

import http.server
import io
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from PIL import Image
from sample_cards import TITLE, font_file, page, picture

from cardgate import api
from cardgate.capture.installed import find_browsers, how_to_install
from cardgate.store.manifest import read_manifest


def numbered(html, number):
    """Pages that are the same would share one capture."""
    return f"{html}<!-- {number} -->"


def verdicts(run):
    return {card["post"]: card["verdict"] for card in run.report["cards"]}


@pytest.mark.parametrize("scale", [1, 2, 3])
def test_a_card_is_exactly_its_size_and_has_its_last_row(cardgate, write, tmp_path, scale):
    last_row = "<div class=a style='left:0;top:1349px;width:1400px;height:300px;background:#f00'></div>"
    write("cards/a.html", page(TITLE + last_row, size=f"1080x1350@{scale}x"))
    card = cardgate("render", "--format", "json").report["cards"][0]
    image = Image.open(tmp_path / "out" / card["image"])
    assert (card["verdict"], image.size) == ("pass", (1080 * scale, 1350 * scale))
    assert [image.getpixel((9, y * scale)) for y in (1348, 1349)] == [(255, 255, 255), (255, 0, 0)]


def test_each_match_of_the_selector_is_a_slide(cardgate, write, tmp_path):
    slides = "".join(f"<section style='background:{color}'>{TITLE}</section>" for color in ("#fee", "#efe", "#eef"))
    style = "body{width:auto;height:auto;display:grid;gap:30px;justify-content:center}section{width:540px;height:540px;padding:40px}"
    write("cards/a.html", page(slides, style, size=""))
    for size, viewport, side in (((), "540x540", 540), (("--size", "1080x1080"), "540x540@2x", 1080)):
        run = cardgate("render", "--selector", "section", *size, "--format", "json")
        assert (run.code, list(run.cards)) == (0, [f"a/{number}@{viewport}" for number in (1, 2, 3)])
        last = Image.open(tmp_path / "out" / run.report["cards"][2]["image"])
        assert (last.size, last.getpixel((0, 0)), last.getpixel((side - 1, side - 1))) == (
            (side, side),
            *[(238, 238, 255)] * 2,
        )
    assert "is not a CSS selector" in cardgate("render", "--selector", "..typo").stdout
    assert "matches nothing" in cardgate("render", "--selector", ".typo").stdout


def test_nothing_leaks_from_one_card_into_the_next(cardgate, write):
    script = """<h1 id=t></h1><script>const mine = 1;
      const seen = window.left || localStorage.left || sessionStorage.left || window.name || document.cookie;
      t.textContent = seen ? "undefined" : "Clean slate";
      window.left = localStorage.left = sessionStorage.left = window.name = document.cookie = "x=1";
      setTimeout(() => (document.body.innerHTML = ""), 31000)</script>"""
    for number in range(8):
        write(f"cards/{number}.html", numbered(page(script if number % 4 else TITLE), number))
    assert cardgate("render", "--jobs", "1").code == 0


STORES = {
    "local storage": ("localStorage.left = 1", "localStorage.left"),
    "session storage": ("sessionStorage.left = 1", "sessionStorage.left"),
    "a cookie": ("document.cookie = 'left=1'", "document.cookie"),
    "the cookie store": ("await cookieStore.set('left', 1)", "document.cookie"),
    "a cache": ("await caches.open('left')", "await caches.has('left')"),
    "a database": (
        "await new Promise(done => indexedDB.open('left').onsuccess = done)",
        "(await indexedDB.databases()).length",
    ),
    "a folder": (
        "await (await navigator.storage.getDirectory()).getFileHandle('left', {create: true})",
        "(await (await navigator.storage.getDirectory()).keys().next()).value",
    ),
    "history": ("history.replaceState(1, '')", "history.state"),
    "a frame": (
        "document.head.appendChild(document.createElement('iframe')).contentWindow.localStorage.left = 1",
        "localStorage.left",
    ),
    "a worker": (
        "await new Promise(done => new Worker(URL.createObjectURL(new Blob(['caches.open(`left`).then(() => postMessage(1))']))).onmessage = done)",
        "await caches.has('left')",
    ),
    "unloading": ("addEventListener('pagehide', () => localStorage.left = 1)", "localStorage.left"),
    "a reload": (
        "if (performance.getEntriesByType('navigation')[0].type != 'reload') { localStorage.left = 1; location.reload() }",
        "localStorage.left",
    ),
}


def shown_after(script, words):
    """A card whose title is worked out once the script has run."""
    return page(f"<h1 id=t></h1><script>cardReady = (async () => {{ {script}; t.textContent = {words} }})()</script>")


def words_of(tmp_path, report):
    assert report.verdict == "pass", report.cards[0].findings
    return read_manifest(tmp_path / "out").posts[0].entries[0].capture.words


def test_what_a_card_stores_never_reaches_the_next(tmp_path):
    with api.Session(project=tmp_path) as session:
        session.render_html(shown_after("", "'First'"))  # beside the self-test, which takes a tab of its own
        for number, (way, (leave, find)) in enumerate(STORES.items()):
            writer = session.render_html(shown_after(leave, f"'Stored {number}'"), out=tmp_path / "out")
            assert words_of(tmp_path, writer) == f"Stored {number}", way
            reader = session.render_html(
                shown_after("", f"({find}) ? 'Found' : 'Clean {number}'"), out=tmp_path / "out"
            )
            assert words_of(tmp_path, reader) == f"Clean {number}", way


@pytest.mark.parametrize("kind", ["font", "local picture", "remote picture"])
def test_a_script_never_finds_a_file_already_loaded_for_the_card_before(write, tmp_path, server, kind):
    host, _ = server
    write("cardgate.toml", f'[assets]\nhosts = ["{host}"]')
    write("a.jpg", picture())
    write("a.ttf", font_file("monospace"))
    early = {
        "font": "x.offsetWidth",
        "local picture": "Object.assign(new Image(), {src: 'a.jpg'}).naturalWidth",
        "remote picture": f"Object.assign(new Image(), {{src: 'http://{host}/v2/b.jpg'}}).naturalWidth",
    }[kind]
    style = "@font-face{font-family:a;src:url(a.ttf)}b{font-family:a}"
    html = page(f"<h1 id=t></h1><b id=x>ill</b><script>t.textContent = 'Width ' + {early}</script>", style)
    with api.Session(project=tmp_path) as session:
        assert len({session.render_html(numbered(html, number)).cards[0].sha256 for number in range(4)}) == 1


def test_the_same_missing_file_fails_every_card_that_uses_it(cardgate, write):
    for number in range(8):
        write(
            f"cards/{number}.html",
            numbered(page(TITLE, "body{background:url(gone.png)}" if number % 3 else ""), number),
        )
    assert list(verdicts(cardgate("render", "--jobs", "1", "--format", "json")).values()) == [
        "pass",
        "fail",
        "fail",
    ] * 2 + ["pass", "fail"]


@pytest.mark.parametrize(
    "url", [".secret/a.jpg", "../outside.jpg", "..%2f..%2foutside.jpg", "link.jpg", "file://{}/outside.jpg"]
)
def test_a_card_cannot_load_dotfiles_or_files_outside_its_folder(cardgate, write, tmp_path, url):
    write("site/.secret/a.jpg", picture())
    (tmp_path / "site/link.jpg").symlink_to(write("outside.jpg", picture()))
    write("site/a.html", page(f"{TITLE}<img src='{url.format(tmp_path)}'>"))
    card = cardgate("render", "site", "--format", "json").report["cards"][0]
    assert [each["check"] for each in card["findings"]] == ["assets"]


@pytest.fixture
def server():
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            kind, body = {
                "/v2/a.css": ("text/css", b"body{background:url(b.jpg)}h1{color:#fff}"),
                "/v2/b.jpg": ("image/jpeg", picture()),
                "/turn": ("text/plain", b"%d" % len(asked)),
            }.get(self.path.partition("?")[0], ("", b""))
            self.send_response(503 if "down" in asked else 200 if body else 302)
            self.send_header(*(("Content-Type", kind) if body else ("Location", "/v2/a.css")))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{httpd.server_port}", asked
        httpd.shutdown()


def test_a_card_cannot_reach_a_host_that_is_not_allowed(cardgate, write, tmp_path, server):
    host, asked = server
    script = f"<script>new WebSocket('ws://{host}/'); fetch('http://{host}/?token=hunter2').catch(() => 0)</script>"
    write("cards/a.html", page(TITLE + script))
    write("cards/b.html", page(TITLE + f"<script>location = 'http://{host}/'</script>"))
    assert verdicts(cardgate("render", "--format", "json")) == {"a": "fail", "b": "fail"}
    assert asked == []
    assert not [path for path in (tmp_path / "out").rglob("*.*") if path.is_file() and b"hunter2" in path.read_bytes()]


def test_with_its_host_down_a_stylesheet_comes_from_the_cache_but_a_picture_is_in_doubt(cardgate, write, server):
    host, asked = server
    write("cardgate.toml", f'[assets]\nhosts = ["{host}"]')
    link = f"<link rel=stylesheet href='http://{host}/latest'>"
    write("cards/photo.html", page(TITLE + link))
    write("cards/plain.html", page(f"{TITLE}{link}", "body{background:#111!important}"))
    assert cardgate("render").code == 0
    assert "/v2/b.jpg" in asked
    asked.append("down")
    assert verdicts(cardgate("render", "--format", "json")) == {"photo": "unverified", "plain": "pass"}


def test_a_script_sees_the_projects_time_zone(cardgate, write):
    write("cardgate.toml", 'timezone = "Asia/Kathmandu"')
    script = "if (new Date().getTimezoneOffset() === -345) document.querySelector('p').remove()"
    write("cards/a.html", page(f"{TITLE}<p>#N/A</p><script>{script}</script>"))
    assert cardgate("render").code == 0


@pytest.mark.parametrize(
    "script",
    [
        "for (;;);",
        "cardReady = false",
        "const all = []; for (;;) all.push(Array(1e6).fill(0.5))",
        "const all = []; for (;;) all.push(new Uint8Array(5e7).fill(1))",
    ],
)
def test_a_runaway_script_costs_only_its_own_card(cardgate, write, script):
    write("cardgate.toml", "deadline = 4")
    for name in "abc":
        write(f"cards/{name}.html", page(TITLE + f"<script>{script}</script>" * (name == "a")))
    run = cardgate("render", "--format", "json")
    assert verdicts(run)["a"] != "pass"
    assert (verdicts(run)["b"], verdicts(run)["c"]) == ("pass", "pass")


def descendants(pid):
    children = [
        int(child) for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()
    ]
    return [each for child in children for each in (child, *descendants(child))]


def running(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def under_way(write, tmp_path):
    """A render that has captured its first card, and its browser's processes."""
    if sys.platform != "linux":
        pytest.skip("reads /proc")
    for number in range(40):
        write(f"cards/{number}.html", numbered(page(TITLE), number))
    (tmp_path / "tmp").mkdir()
    env = {**os.environ, "TMPDIR": str(tmp_path / "tmp")}
    command = [sys.executable, "-m", "cardgate", "render", "--jobs", "1"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:
        wait_for(lambda: any((tmp_path / "out").glob("images/*/*.png")))
        yield run, descendants(run.pid), env
        run.kill()


@pytest.mark.parametrize("victim", [b"--type=renderer", b"--remote-debugging-pipe"])
def test_a_killed_renderer_or_browser_is_replaced(under_way, victim):
    run, processes, _ = under_way
    victims = [pid for pid in processes if victim in Path(f"/proc/{pid}/cmdline").read_bytes()]
    assert victims
    for pid in victims:
        os.kill(pid, signal.SIGKILL)
    assert "40 passed" in run.communicate(timeout=120)[0]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_leaves_no_process_or_profile_to_pile_up(under_way, cardgate, tmp_path, number):
    run, processes, env = under_way
    run.send_signal(number)
    assert "Traceback" not in run.communicate(timeout=60)[0]
    wait_for(lambda: not any(map(running, processes)))
    assert cardgate("check").code == 3
    assert cardgate("render", "cards/0.html", env=env).code == 0
    assert list((tmp_path / "tmp").iterdir()) == []


def test_a_browser_that_exits_at_launch_says_why(cardgate, write):
    write("cards/a.html", page(TITLE))
    write("cardgate.toml", 'browser = "./broken"')
    write("broken", "#!/bin/sh\necho 'libnss3.so is missing' >&2\nexit 127").chmod(0o755)
    run = cardgate("render")
    assert (run.code, "libnss3.so is missing" in run.stdout) == (3, True)


def test_no_browser_is_exit_3_with_the_install_command(cardgate, write):
    write("cards/a.html", page(TITLE))
    run = cardgate("render", env={**os.environ, "CARDGATE_BROWSER": "/nowhere/chromium"})
    assert (run.code, " install " in run.stdout) == (3, True)


def test_the_browser_is_found_without_a_path(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", "")
    assert find_browsers("", tmp_path)[0].is_file()


@pytest.mark.parametrize(
    "style",
    [
        "section:not(.active){display:none}",
        "section{position:absolute;opacity:0}section.active{opacity:1}",
        "main{display:flex;width:600px;overflow:hidden}section{flex:none}",
        "main{transform:scale(.4)}",
    ],
)
def test_every_slide_of_a_web_carousel_is_captured_without_the_pages_buttons(cardgate, write, tmp_path, style):
    slides = "".join(
        f"<section class='{name}' style='background:{color}'>{TITLE}</section>"
        for name, color in (("active", "#fee"), ("", "#eef"))
    )
    button = "<button style='position:fixed;inset:0;background:#000'>Download</button>"
    write(
        "cards/a.html", page(f"<main>{slides}</main>{button}", "section{width:600px;height:400px;padding:40px}" + style)
    )
    run = cardgate("render", "--selector", "section", "--format", "json")
    corners = [Image.open(tmp_path / "out" / card["image"]).getpixel((590, 390)) for card in run.report["cards"]]
    assert (run.code, corners) == (0, [(255, 238, 238), (238, 238, 255)])


@pytest.mark.parametrize(
    "html",
    [
        page(TITLE + "<p class=a style='top:200px;opacity:0;transition:opacity .3s'>A tooltip</p>"),
        page(TITLE + "<img src=assets/a.gif>"),
        page(
            TITLE,
            "@font-face{font-family:Own;src:url(assets/a.ttf);font-display:optional}h1{font-family:Own,monospace}",
        ),
    ],
    ids=["transition", "gif", "optional-font"],
)
def test_identical_cards_give_identical_images(cardgate, write, tmp_path, html):
    write("cards/assets/a.ttf", font_file("DejaVu Serif"))
    first, *rest = (Image.new("RGB", (50, 50), (level, 0, 0)) for level in range(0, 250, 10))
    first.save(tmp_path / "cards/assets/a.gif", save_all=True, append_images=rest, duration=20, loop=0)
    for number in range(12):
        write(f"cards/{number}.html", numbered(html, number))
    run = cardgate("render", "--jobs", "1", "--format", "json")
    assert (run.code, len({card["sha256"] for card in run.report["cards"]})) == (0, 1)


def test_words_that_never_stop_changing_are_unverified(cardgate, write):
    rotate = "let n=0;setInterval(()=>t.textContent=['One','Two'][++n%2],4000)"
    write("cards/endless.html", page(f"<h1 id=t>One</h1><script>{rotate}</script>"))
    write("cards/chosen.html", page(f"<h1 id=t>One</h1><script>{rotate};cardReady=true</script>"))
    assert verdicts(cardgate("render", "--format", "json")) == {"endless": "unverified", "chosen": "pass"}


def test_a_slow_machine_does_not_change_an_animations_last_frame(cardgate, write):
    for name, work in (("quick", 0), ("slow", 3e5)):
        frame = (
            f"for(let i=0;i<{work};i++)Math.sin(i);b.style.width=performance.now()%400+'px';requestAnimationFrame(step)"
        )
        write(
            f"cards/{name}.html",
            page(
                f"{TITLE}<p id=b style='height:9px;background:red'></p><script>(function step(){{{frame}}})()</script>"
            ),
        )
    quick, slow = cardgate("render", "--format", "json").report["cards"]
    assert (quick["verdict"], quick["sha256"]) == ("pass", slow["sha256"])


def test_a_late_card_is_tried_again_by_itself(cardgate, write, server):
    host, asked = server
    write("cardgate.toml", f'deadline = 3\n[assets]\nhosts = ["{host}"]')
    # It hangs until the server has been asked twice.
    write(
        "cards/a.html",
        page(
            f"{TITLE}<script>cardReady=false;fetch('http://{host}/turn?'+Math.random()).then(r=>r.text()).then(t=>cardReady=t>1)</script>"
        ),
    )
    assert (cardgate("render").code, len(asked)) == (0, 2)


def test_a_warm_session_sees_each_edit_of_a_file_that_its_browser_holds(write, tmp_path):
    with api.Session(tmp_path) as session:
        for color in ("red", "blue", "red"):
            write("back.png", picture(color, "PNG"))
            [card] = session.render_html(page(TITLE, "body{background:url(back.png)}h1{color:#fff}")).cards
            red, _, blue = Image.open(io.BytesIO(card.image_bytes)).getpixel((5, 5))
            assert (red > blue) == (color == "red")


def test_a_browser_that_cannot_draw_on_demand_gives_the_same_picture(cardgate, write):
    write("cards/a.html", page(TITLE))
    [usual] = cardgate("render", "--format", "json").cards.values()
    dropping = 'for each; do shift; [ "$each" = --enable-begin-frame-control ] || set -- "$@" "$each"; done'
    write("old-headless-shell", f'#!/bin/sh\n{dropping}\nexec "{find_browsers("", Path.cwd())[0]}" "$@"').chmod(0o755)
    write("cardgate.toml", 'browser = "./old-headless-shell"\ndeadline = 5')
    [card] = cardgate("render", "--format", "json").cards.values()
    assert (card["verdict"], card["sha256"]) == ("pass", usual["sha256"])


OLD_BROWSER = f"""#!{sys.executable}
import json, os, time
asked = json.loads(os.read(3, 9999).split(b"\\0")[0])
keys = ("protocolVersion", "product", "revision", "userAgent", "jsVersion")
os.write(4, json.dumps(dict(id=asked["id"], result=dict.fromkeys(keys, "HeadlessChrome/125.0.1"))).encode() + b"\\0")
time.sleep(60)
"""


@pytest.mark.parametrize(
    ("program", "complaint"),
    [("#!/bin/sh\necho 'No usable sandbox!' >&2; exit 1", "No usable sandbox"), (OLD_BROWSER, "needs 126 or later")],
    ids=["will not start", "too old"],
)
def test_an_unusable_browser_gives_way_to_the_next_unless_it_was_named(cardgate, write, tmp_path, program, complaint):
    write("cards/a.html", page(TITLE))
    unusable = write("bin/chromium-headless-shell", program)
    unusable.chmod(0o755)
    env = {**os.environ, "PATH": f"{unusable.parent}:{os.environ['PATH']}"}
    assert cardgate("render", env=env).code == 0
    named = cardgate("render", "--format", "json", env={**env, "CARDGATE_BROWSER": str(unusable)})
    assert (named.code, complaint in named.stdout, "`browser` in cardgate.toml" in named.stdout) == (3, True, True)


@pytest.mark.parametrize(
    ("release", "words"),
    [
        ({"ID": "debian"}, "apt install"),
        ({"ID": "pop", "ID_LIKE": "ubuntu debian"}, "snap"),
        ({"ID": "rocky", "ID_LIKE": "rhel fedora"}, "dnf install"),
    ],
)
def test_each_system_is_told_its_own_way_to_a_browser(monkeypatch, release, words):
    monkeypatch.setattr("platform.freedesktop_os_release", lambda: release)
    assert words in how_to_install()


def test_the_browsers_temporary_path_is_short_however_long_tmpdir_is(cardgate, write, tmp_path):
    write("cards/a.html", page(TITLE))
    (long := tmp_path / ("t" * 150)).mkdir()
    note = f'echo "$TMPDIR" > {tmp_path}/seen'
    write("browser", f'#!/bin/sh\n{note}\nexec "{find_browsers("", tmp_path)[0]}" "$@"').chmod(0o755)
    run = cardgate("render", env={**os.environ, "TMPDIR": str(long), "CARDGATE_BROWSER": "./browser"})
    assert (run.code, len((tmp_path / "seen").read_text()) < 36, list(long.iterdir())) == (0, True, [])


def test_an_object_that_fails_to_load_never_hangs_its_card(cardgate, write):
    write("cardgate.toml", "deadline = 5")
    for number in range(24):  # it is a race
        write(f"cards/{number}.html", page(f"<h1>Card {number}</h1><object data=gone.png width=80 height=80></object>"))
    assert cardgate("render", "--format", "json").report["summary"]["failed"] == 24
