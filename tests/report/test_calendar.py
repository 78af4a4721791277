"""What the saved page says of each post's day and destinations."""

# ruff: noqa: F401, F811  (fixtures are imported)

import datetime
import json
import sys

import pytest
from page_support import LONG, accessibility_faults, browser, make_project, page
from playwright.sync_api import expect

TODAY = datetime.datetime.now(datetime.UTC).date()
CONFIG = f"""timezone = "UTC"
[destinations.site]
folder = "published"
sizes = ["600x400"]
[destinations.feed]
command = {json.dumps([sys.executable, "-c", "import json, sys; print('https://example.com/p/1'); sys.exit(9 * (json.load(sys.stdin)['post'] == 'doubt'))"])}
sizes = ["900x500"]
"""


def sheet(first="Gone out"):
    rows = [
        ("sent", 0, "yes", "Plain", "For the feed", "Hello"),
        ("edited", 0, "yes", "", "", first),
        ("doubt", 0, "yes", "", "", "Perhaps"),
        ("soon", 7, "yes", "", "", "Next week"),
        ("draft", 7, "no", "", "", "Not yet"),
        ("missed", -40, "yes", "", "", "Too late"),
        ("broken", 0, "yes", "", "", "Fine"),
        ("broken", 0, "yes", "", "", LONG),
    ]
    lines = [
        f'{post},plain,600x400 900x500,{TODAY + datetime.timedelta(days)},{approved},{caption},{own},"{title}"'
        for post, days, approved, caption, own, title in rows
    ]
    return "\n".join(["post,template,size,date,approved,caption,caption.feed,title", *lines, ""])


@pytest.fixture
def address(tmp_path):
    make_project(tmp_path, {"cardgate.toml": CONFIG, "cards/week.csv": sheet()})
    return (tmp_path / "out/index.html").as_uri()


def states(page, post):
    return page.locator(f'[data-post="{post}"] .stops li').all_inner_texts()


def test_each_post_shows_its_state_at_each_destination(page, address, cardgate, write):
    cardgate("render")
    page.goto(f"{address}?view=calendar")
    assert states(page, "sent") == ["Due now\nsite", "Due now\nfeed"]
    cardgate("publish")
    write("cards/week.csv", sheet("Changed afterwards"))
    cardgate("publish")
    page.reload()
    expected = {
        "sent": ("Delivered", "Delivered"),
        "edited": ("Edited since it went",) * 2,
        "doubt": ("Delivered", "Unknown"),
        "soon": ("Scheduled",) * 2,
        "draft": ("Draft",) * 2,
        "missed": ("Late",) * 2,
        "broken": ("Held",) * 2,
    }
    assert {post: tuple(each.split("\n")[0] for each in states(page, post)) for post in expected} == expected
    expect(page.locator(f'[data-day="{TODAY + datetime.timedelta(7)}"] .entry b')).to_have_text(["soon", "draft"])
    expect(page.locator('[data-post="broken"]')).to_contain_text("Slide 2 at 600x400 is rejected.")
    expect(page.locator('[data-post="sent"]').get_by_role("link", name="feed")).to_have_attribute(
        "href", "https://example.com/p/1"
    )
    expect(page.locator("#week")).to_contain_text("Held 1")
    assert accessibility_faults(page) == []

    page.locator('[data-post="sent"] .lead').click()
    expect(page.locator("#stops .caption")).to_have_text(["Plain", "For the feed"])
    for name, width in (("site", 600), ("feed", 900)):
        expect(page.locator(f'[data-destination="{name}"] img')).to_have_js_property("naturalWidth", width)
    assert accessibility_faults(page) == []


def test_a_post_that_cron_has_not_rendered_is_on_the_calendar(page, address, cardgate):
    cardgate("publish")
    page.goto(f"{address}?view=calendar")
    expect(page.locator('[data-post="soon"]')).to_contain_text("not checked yet")


def test_the_page_says_when_it_was_made_and_when_a_later_run_could_not_start(page, tmp_path, cardgate, write):
    make_project(tmp_path, {"cards/a.yaml": "template: plain\ntitle: Hello"})
    assert cardgate("publish").code == 0
    page.goto((tmp_path / "out/index.html").as_uri())
    made = datetime.datetime.fromisoformat(page.locator("#made time").get_attribute("datetime"))
    assert datetime.timedelta(0) <= datetime.datetime.now(datetime.UTC) - made < datetime.timedelta(minutes=5)
    write("cardgate.toml", '"<b>" = 1')
    assert cardgate("publish").code == 2
    page.reload()
    expect(page.locator("h1")).to_have_text("The last run did not finish")
    expect(page.locator("main .problem")).to_contain_text("unknown key <b>")
    write("cardgate.toml", "")
    assert cardgate("publish").code == 0
    page.reload()
    expect(page.locator("h1")).to_have_text("The card passed")
