"""out/index.html, opened from disk in a real browser."""

# ruff: noqa: F401, F811  (fixtures are imported)

import io
import re

import numpy as np
import pytest
from command import run_cardgate
from firefox import firefox
from page_support import HOSTILE, LONG, accessibility_faults, browser, make_project, page
from PIL import Image
from playwright.sync_api import expect

REJECT = "launch/2@600x400"
LISTED = """<meta name="card-size" content="instagram-story"><body style="font: 60px sans-serif; margin: 300px 90px">
<ol><li>One<li>Two</ol><p style="position: fixed; top: 1940px; margin: 0">Fell off</p><footer>example.com</footer>"""
FORM = """<meta name="card-size" content="600x400"><body style="font: 30px sans-serif; margin: 40px">
<h1>{{ title }}</h1><button onclick="document.querySelector('h1').textContent = 'Thanks'">Join</button>"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = make_project(
        tmp_path_factory.mktemp("page"),
        {
            "cards/about.yaml": "template: plain\ndate: 2027-01-04\ncaption: Café hours\nslides: [{title: Hello}]",
            "cards/launch.csv": "post,template,size,date,caption,alt,title\n"
            f'launch,plain,"600x400, 900x500",2027-02-01,Our launch,First,Short\nlaunch,,,,,A long title,"{LONG}"\n',
            "cards/listed.html": LISTED,
            "cards/markup.json": {
                "post": HOSTILE,
                "template": "plain",
                "caption": HOSTILE,
                "slides": [{"title": f"{LONG} {HOSTILE}", "alt": HOSTILE}],
            },
            "cards/signup.yaml": "template: form\nslides: [{title: Hi, steps: [{click: Join}, {expect: Thanks}]}]",
            "cards/typo.yaml": "slides: [oops",
            "templates/form.html": FORM,
        },
    )
    assert run_cardgate("render", cwd=root).code == 1
    return root / "out"


@pytest.fixture
def gallery(page, out):
    page.goto((out / "index.html").as_uri())
    return page


def tile(page, card):
    return page.locator(f'[data-card="{card}"]')


def cards_shown(page):
    return page.locator(".tile").evaluate_all("tiles => tiles.map(tile => tile.dataset.card)")


def pixels(locator, color):
    locator.page.wait_for_function("[...document.querySelectorAll('dialog img')].every(image => image.complete)")
    locator.page.evaluate(
        """Promise.all([...document.querySelectorAll('dialog image')].map(part =>
             Object.assign(new Image(), {src: part.href.baseVal}).decode()))"""
    )
    image = np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB")).astype(int)
    return int((np.abs(image - color).max(axis=2) < 12).sum())


def test_rejects_come_first_with_slides_in_order_and_sizes_side_by_side(gallery):
    expect(gallery.locator("h1")).to_have_text("4 of 9 cards need a fix")
    expect(gallery.locator(".post h2")).to_have_text(["launch", "listed", HOSTILE, "typo", "about", "signup"])
    assert cards_shown(gallery)[:4] == ["launch/1@600x400", REJECT, "launch/1@900x500", "launch/2@900x500"]
    expect(tile(gallery, REJECT).locator(".fault .box")).to_be_visible()
    gallery.set_viewport_size({"width": 1700, "height": 900})
    small, large = (size.bounding_box() for size in gallery.locator(".several .size").all())
    assert small["x"] < large["x"]
    assert small["y"] == large["y"]


def test_filters_and_search(gallery):
    gallery.get_by_role("radio", name="Rejected").check()
    assert len(cards_shown(gallery)) == 4
    gallery.get_by_role("combobox", name="Check").select_option("off-frame")
    assert cards_shown(gallery) == ["listed/1@1080x1920"]
    gallery.get_by_role("combobox", name="Check").select_option("")
    gallery.get_by_role("radio", name="All").check()
    gallery.locator("[name=from]").fill("2027-01-01")
    gallery.locator("[name=to]").fill("2027-01-31")
    assert cards_shown(gallery) == ["about/1@600x400"]
    gallery.locator("[name=to]").fill("")
    gallery.get_by_role("searchbox").fill("CAFE")
    assert cards_shown(gallery) == ["about/1@600x400"]
    gallery.get_by_role("searchbox").fill("nowhere")
    expect(gallery.locator("#count")).to_contain_text("No card matches")


def test_a_reject_opens_with_its_place_words_and_cure(gallery):
    tile(gallery, REJECT).click()
    remark = gallery.locator(".remark").first
    for words in ("cards/launch.csv row 3, title, 600x400", "before Friday", "Shorten it from"):
        expect(remark).to_contain_text(words)
    expect(remark.locator(".zoom .box")).to_be_visible()
    expect(gallery.locator("#stage .fault .box")).to_be_visible()
    expect(gallery.locator("#facts")).to_contain_text("Our launch")
    expect(gallery.locator("#facts")).to_contain_text("A long title")
    expect(gallery.get_by_role("table")).to_be_hidden()
    gallery.get_by_text("Every check").click()
    row = gallery.get_by_role("row", name="clipped: fail").get_by_role("cell")
    expect(row).to_have_text(["100% of a glyph", re.compile(r"at most \d+% of a glyph"), "Caught"])
    gallery.go_back()
    expect(gallery.get_by_role("dialog")).to_be_hidden()


def test_lost_ink_and_ink_classes_are_painted(gallery):
    pink, white, stage = (230, 18, 143), (255, 255, 255), gallery.locator("#stage")
    tile(gallery, REJECT).click()
    assert pixels(stage, pink) > 1000
    gallery.get_by_role("button", name="Lost ink").click()
    gallery.get_by_role("button", name="Faults").click()
    assert (pixels(stage, pink), pixels(stage, white)) == (0, 0)
    gallery.get_by_role("button", name="Ink classes").click()
    assert 1000 < pixels(stage, white) < 60_000


def test_the_layout_layers_and_the_phone_view(gallery):
    tile(gallery, "listed/1@1080x1920").click()
    expect(gallery.locator("#stage .offscreen")).to_have_text("Fell off")
    for name, layer in {"Bands": "bands", "Safe zone": "zone", "Reading order": "order", "Footer": "footer"}.items():
        expect(gallery.locator(f"[data-layer={layer}]")).to_have_count(0)
        gallery.get_by_role("button", name=name).click()
        expect(gallery.locator(f"[data-layer={layer}]")).to_be_visible()
    expect(gallery.locator("[data-layer=order] text")).to_have_text(["1", "2"])
    assert gallery.locator("[data-layer=zone] rect").get_attribute("y") == "250"
    gallery.get_by_role("button", name="Phone size").click()
    assert gallery.locator(".phone img").bounding_box()["width"] == 390


def test_the_keyboard_alone(gallery):
    gallery.keyboard.press("/")
    gallery.keyboard.type("launch")
    tile(gallery, "launch/1@600x400").press("Enter")
    expect(gallery.locator("#heading")).to_contain_text("Slide 1 of 2")
    gallery.keyboard.press("ArrowRight")
    expect(gallery.locator("#heading")).to_contain_text("Rejected")
    gallery.keyboard.press("4")
    expect(gallery.locator("[data-layer=bands]")).to_be_visible()
    gallery.keyboard.press("Escape")
    expect(tile(gallery, REJECT)).to_be_focused()


def test_hostile_text_stays_text_and_nothing_is_fetched(page, out):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((out / "index.html").as_uri())
    page.locator(".post", has_text="markup.json").locator(".tile").click()
    expect(page.locator("#name")).to_have_text(HOSTILE)
    expect(page.locator("#facts .words")).to_have_text([HOSTILE, HOSTILE])
    assert pixels(page.locator("#stage"), (230, 18, 143)) > 0
    assert page.evaluate("[window.ran, document.scripts.length]") == [None, 2]
    assert all(url.startswith(out.as_uri()) for url in requests)


def test_steps_show_their_pictures(gallery):
    tile(gallery, "signup/1@600x400").click()
    expect(gallery.locator(".steps p")).to_have_text(
        ['Observed: Clicked the button "Join".', 'Observed: "Thanks" is on the page.']
    )
    expect(gallery.locator(".steps img").first).to_have_js_property("naturalWidth", 600)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_nothing_and_nothing_overflows(gallery, scheme, width):
    gallery.emulate_media(color_scheme=scheme)
    gallery.set_viewport_size({"width": width, "height": 800})
    assert accessibility_faults(gallery) == []
    assert gallery.evaluate("document.documentElement.scrollWidth") <= width
    tile(gallery, REJECT).click()
    gallery.get_by_text("Every check").click()
    assert accessibility_faults(gallery) == []
    assert gallery.locator(".panes").evaluate("panes => panes.scrollWidth") <= width


def test_a_changed_baseline_is_shown_beside_and_over_the_card(page, tmp_path, cardgate, write):
    deck = "template: plain\nbaseline: true\nslides: [{title: %s}]"
    make_project(tmp_path, {"cards/hero.yaml": deck % "Before"})
    cardgate("render")
    assert cardgate("approve", "hero/1@600x400", "--confirm").code == 0
    write("cards/hero.yaml", deck % "Quite another title")
    assert cardgate("render").code == 1
    page.goto((tmp_path / "out/index.html").as_uri() + "#card=hero/1@600x400")
    expect(page.locator(".trio figcaption")).to_have_text(["Approved", "Present", "Difference"])
    for image in page.locator(".comparison img").all():
        expect(image).to_have_js_property("naturalWidth", 600)
    assert page.locator(".trio").bounding_box()["y"] < 200
    page.get_by_role("slider").fill("100")
    expect(page.locator(".wipe img").last).to_have_css("clip-path", "inset(0px 0% 0px 0px)")
    expect(page.locator(".wipe img").last).to_have_attribute("alt", "Present picture")
    assert accessibility_faults(page) == []


def test_a_long_list_is_built_only_as_it_is_scrolled(page, tmp_path, cardgate):
    make_project(tmp_path, {"cards/all.csv": "post,template\n" + "".join(f"p{n},absent\n" for n in range(2000))})
    cardgate("render")
    page.goto((tmp_path / "out/index.html").as_uri())
    expect(page.locator("#count")).to_have_text("2,000 cards in 2,000 posts")
    expect(page.locator(".post")).to_have_count(48)
    page.keyboard.press("End")
    expect(page.locator(".post").nth(95)).to_be_attached()
    page.get_by_role("searchbox").fill("p1999")
    assert cards_shown(page) == ["p1999"]


def test_a_command_is_shown_as_code(page, tmp_path, cardgate):
    make_project(tmp_path, {"cards/a.yaml": "template: plain\nbaseline: true\ntitle: Hello"})
    cardgate("render")
    page.goto((tmp_path / "out/index.html").as_uri() + "#card=a/1@600x400")
    expect(page.locator(".remark code")).to_have_text("cardgate approve a/1@600x400 --confirm")
    expect(page.locator(".remark h4")).to_contain_text("Not compared with an approved picture")
    assert "`" not in page.locator("body").inner_text()


def test_a_word_on_a_card_is_found(gallery):
    for words, card in (("fell off", "listed/1@1080x1920"), ("thanks", "signup/1@600x400")):
        gallery.get_by_role("searchbox").fill(words)
        assert cards_shown(gallery) == [card]


def test_filters_outlive_a_reload_and_the_back_button_and_closing_adds_no_history(gallery):
    gallery.get_by_role("radio", name="Rejected").check()
    gallery.get_by_role("searchbox").fill("launch")
    shown = cards_shown(gallery)
    assert REJECT in shown and len(shown) < 3
    gallery.reload()
    assert cards_shown(gallery) == shown
    gallery.goto("about:blank")
    gallery.go_back()
    expect(gallery.get_by_role("searchbox")).to_have_value("launch")
    assert cards_shown(gallery) == shown
    for _ in range(3):
        tile(gallery, REJECT).click()
        gallery.keyboard.press("Escape")
        expect(gallery.get_by_role("dialog")).to_be_hidden()
        gallery.wait_for_function("() => !location.hash && history.state === null")
    gallery.wait_for_timeout(200)
    gallery.go_back()
    assert gallery.url == "about:blank"


def test_a_link_to_a_card_that_has_gone_or_been_mended_says_so(page, out):
    page.goto((out / "index.html").as_uri() + "#card=gone/1@600x400")
    expect(page.locator("#lost")).to_contain_text('There is no "gone/1@600x400"')
    page.goto((out / "index.html").as_uri() + "#card=about")
    expect(page.locator("#findings")).to_contain_text("has since been mended")


def test_a_checks_faults_and_its_advice_are_filtered_apart(page, tmp_path, cardgate):
    card = '<meta name="card-size" content="600x400"><h1 style="margin: 40px; color: %s">Quiet mornings</h1>'
    make_project(tmp_path, {"cards/pale.html": card % "#eee", "cards/soft.html": card % "#aaa"})
    cardgate("render")
    page.goto((tmp_path / "out/index.html").as_uri())
    for check, shown in (("contrast", "pale"), ("advice:contrast", "soft")):
        page.get_by_role("combobox", name="Check").select_option(check)
        assert cards_shown(page) == [f"{shown}/1@600x400"]


def test_a_good_slide_says_which_one_holds_its_post(gallery):
    tile(gallery, "launch/1@600x400").click()
    expect(gallery.locator("#findings")).to_contain_text("Its post is held.")
    gallery.get_by_role("link", name="Slide 2 at 600x400 is rejected.").click()
    expect(gallery.locator("#heading")).to_contain_text("Slide 2 of 2")


def test_firefox_draws_the_same_page(out, tmp_path):
    with firefox(tmp_path) as fox:
        fox.open((out / "index.html").as_uri() + f"#card={REJECT}")
        assert fox.run("return document.querySelector('#heading').innerText.includes('Rejected')")
        assert fox.count("#stage", (230, 18, 143)) > 1000
        fox.run("[...document.querySelectorAll('#layers button')].slice(0, 3).forEach((button) => button.click())")
        assert fox.count("#stage", (255, 255, 255)) > 1000
        fox.run("document.querySelector('#viewer').close(); document.querySelector('[value=calendar]').click()")
        assert fox.run("return [document.querySelectorAll('.day').length, location.search]") == [28, "?view=calendar"]
