"""`cardgate preview`, with a real browser on its page."""

# ruff: noqa: F401, F811  (fixtures are imported)

import http.client
import json
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from page_support import HOSTILE, LONG, PLAIN, accessibility_faults, browser, make_project, page, previewing
from playwright.sync_api import expect

REJECT = "#card=launch/2@600x400"


def deck(title):
    slides = [{"title": "First"}, {"title": title}]
    return json.dumps({"template": "plain", "frame": {"site": "example.com"}, "slides": slides})


def snapshot(root):
    paths = [path for path in root.rglob("*") if path.is_file()]
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths}


@pytest.fixture
def root(tmp_path):
    return make_project(tmp_path, {"cards/launch.json": deck(LONG)})


@pytest.fixture
def live(page, root):
    with previewing(root) as address:
        page.goto(address + REJECT)
        expect(page.locator("#heading")).to_contain_text("Rejected")
        yield page


def test_a_saved_fix_turns_the_card_green_in_place_and_redoes_no_other(live, root, write):
    first = root / "out/images/launch/01-600x400.png"
    captured = first.stat().st_mtime_ns
    live.evaluate("window.samePage = true")
    write("cards/launch.json", deck("Book before Friday"))
    expect(live.locator("#heading")).to_contain_text("Passed")
    expect(live.get_by_label("Words to try")).to_have_value("Book before Friday")
    expect(live.locator("h1")).to_have_text("All 2 cards passed")
    assert live.evaluate("window.samePage")
    assert first.stat().st_mtime_ns == captured
    assert json.loads((root / "out/report.json").read_text())["verdict"] == "pass"


def test_templates_assets_and_the_config_are_followed(live, write):
    heading = live.locator("#heading")
    write("templates/look.css", "h1 { font-size: 20px !important }")
    write("templates/plain.html", PLAIN + '<link rel="stylesheet" href="look.css">')
    expect(heading).to_contain_text("Passed")
    write("templates/look.css", "h1 { font-size: 20px !important; color: #fdf0d5 }")
    expect(live.locator(".remark").first).to_contain_text("contrast")
    write("templates/look.css", "h1 { font-size: 20px !important }")
    expect(heading).to_contain_text("Passed")
    write("cardgate.toml", "[gate]\nmargin = 60")
    expect(live.locator(".remark").first).to_contain_text("60 px clear")


def test_syntax_errors_show_in_the_page_and_the_server_lives_on(live, write):
    write("cards/launch.json", "{oops")
    expect(live.locator(".remark")).to_contain_text("cards/launch.json")
    write("cards/launch.json", deck("Short"))
    expect(live.locator("#heading")).to_contain_text("Slide 2 of 2")
    write("templates/plain.html", "{% if %}")
    expect(live.locator(".remark")).to_contain_text("plain.html")
    write("cardgate.toml", "[gate")
    expect(live.locator("dialog .problem")).to_contain_text("cardgate.toml")
    write("cardgate.toml", "")
    write("templates/plain.html", PLAIN)
    expect(live.locator("#heading")).to_contain_text("Passed")
    expect(live.locator("dialog .problem")).to_be_empty()


def test_trying_other_words_changes_no_file(live, root):
    words, heading = live.get_by_label("Words to try"), live.locator("#heading")
    expect(words).to_have_value(LONG)
    before, picture = snapshot(root), live.locator("#stage > svg > image").get_attribute("href")
    words.fill("Book before Friday")
    expect(heading).to_contain_text("PassedTrial, not saved")
    tried = live.locator("#stage > svg > image").get_attribute("href")
    assert (
        live.request.get(live.url.split("#")[0] + tried).body() != (root / "out" / picture.split("?")[0]).read_bytes()
    )
    assert accessibility_faults(live) == []

    # The other slide's footer changes with this one's, or the two would no longer match.
    live.get_by_label("Field").select_option("frame.site")
    words.fill("example.org")
    expect(live.locator("#trial [role=status]")).to_have_text("Passed")

    live.get_by_label("Field").select_option("title")
    words.fill("")
    expect(live.locator(".remark")).to_contain_text('"title" is empty')
    words.fill(f"{LONG} {HOSTILE}")
    expect(live.locator("#findings")).to_contain_text("<!-- {style} & #?%")
    assert live.evaluate("window.ran") is None

    live.get_by_role("button", name="Reset").click()
    expect(heading).not_to_contain_text("Trial")
    expect(heading).to_contain_text("Rejected")
    assert snapshot(root) == before


def test_the_score_and_the_opinion_come_only_on_demand(page, root, write):
    command = [sys.executable, "-c", "open('.asked', 'w'); print('A <b>cream</b> card')"]
    write("cardgate.toml", f"[score]\nopinion_command = {json.dumps(command)}")
    with previewing(root) as address:
        page.goto(address + REJECT)
        page.get_by_text("Advisory score").click()
        expect(page.locator("#score")).to_contain_text("out of 100")
        expect(page.locator(".fixes li").first).to_be_visible()
        assert not (root / ".asked").exists()
        page.get_by_role("button", name="Ask for a second opinion").click()
        expect(page.locator("#opinion")).to_have_text("Opinion, not a measurementA <b>cream</b> card")
        assert accessibility_faults(page) == []
    assert "top_issues" not in (root / "out/index.html").read_text() + (root / "out/report.json").read_text()


def test_the_open_post_is_shown_ahead_of_a_long_run(page, root, write):
    never_ready = '<meta name="card-size" content="600x400"><script>cardReady = false</script>'
    write("cardgate.toml", "deadline = 300")
    with previewing(root) as address:
        page.goto(address + REJECT)
        expect(page.get_by_label("Words to try")).to_have_value(LONG)
        write("cards/a-slow.html", never_ready)
        expect(page.locator("#link")).to_contain_text("Rendering")
        write("cards/launch.json", deck("Short"))
        expect(page.locator("#heading")).to_contain_text("Passed")
        expect(page.get_by_label("Words to try")).to_have_value("Short")
        expect(page.locator("#link")).to_contain_text("Rendering")


def test_a_page_left_open_carries_on_after_a_restart(page, root, write):
    with previewing(root) as address:
        page.goto(address)
        expect(page.locator("h1")).to_have_text("1 of 2 cards needs a fix")
    expect(page.locator("#link")).to_have_text("Stopped")
    write("cards/launch.json", deck("Short"))
    with previewing(root, urlsplit(address).port):
        expect(page.locator("h1")).to_have_text("All 2 cards passed")


def test_it_answers_only_its_own_page_and_serves_only_pictures_in_out(tmp_path, write, cardgate):
    make_project(tmp_path, {"private.png": "private", "out/mine.png": "mine", "out/notes.txt": "notes"})
    (tmp_path / "out/link.png").symlink_to(tmp_path / "private.png")
    with previewing(tmp_path) as address:
        assert urlsplit(address).hostname == "127.0.0.1"

        def status(path, body=None, **headers):
            with closing(http.client.HTTPConnection(urlsplit(address).netloc)) as connection:
                named = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
                connection.request("POST" if body else "GET", path, body, named)
                return connection.getresponse().status

        asking = '{"post": "none"}'
        assert [status("/"), status("/mine.png"), status("/open", asking)] == [200] * 3
        outside = ("/../private.png", "/%2e%2e/private.png", f"/{tmp_path}/private.png", "/link.png", "/notes.txt")
        assert {status(path) for path in outside} == {404}
        assert status("/", Host="other.example") == 403
        assert status("/", Host="localhost.other.example") == 403
        assert status("/open", asking, Origin="http://other.example") == 403
        assert status("/open", asking, Origin="null") == 403
        assert status("/mine.png", Sec_Fetch_Site="cross-site") == 403
        assert status("/open", asking, Content_Type="text/plain") == 415
        assert status("/try", asking, Content_Length="900000") == 413
        assert [status("/try", "{oops"), status("/try", asking)] == [400, 400]

        taken = cardgate("preview", "--port", urlsplit(address).port)
        assert (taken.code, "Choose another --port" in taken.stderr) == (2, True)
