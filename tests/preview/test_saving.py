"""Trying words and saving them, in a real browser on the live page."""

# ruff: noqa: F401, F811  (fixtures are imported)

import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import openpyxl
import pytest
from page_support import LONG, PLAIN, accessibility_faults, browser, make_project, page, previewing
from playwright.sync_api import expect
from publishing_support import finish, first_line

SHEET = f'post,template,title,frame.site\r\nlaunch,plain,First,own.example\r\n,,"{LONG}",\r\nother,plain,Other,\r\n'
REJECT = "#card=launch/2@600x400"


@pytest.fixture
def root(tmp_path):
    make_project(tmp_path, {"cardgate.toml": '[frame]\nsite = "example.com"'})
    (tmp_path / "cards").mkdir()
    (tmp_path / "cards/week.csv").write_bytes(SHEET.encode())
    return tmp_path


def opened(page, address, words=LONG):
    page.goto(address + REJECT)
    expect(page.locator("#link")).to_have_text("Live")
    expect(page.get_by_label("Words to try")).to_have_value(words)
    return page.get_by_label("Words to try"), page.locator("#heading")


def picture(page):
    return page.request.get(page.url.split("#")[0] + page.locator("#stage > svg > image").get_attribute("href"))


def test_an_author_goes_from_a_reject_to_a_delivered_post_while_cron_runs(page, root, cardgate):
    with previewing(root) as address:
        words, heading = opened(page, address)
        expect(page.locator("#room")).to_contain_text(re.compile(r"about \d+ too many"))
        words.fill("Book, now")
        expect(page.locator("#room")).to_contain_text(re.compile(r"room for about [34]\d more"))
        assert cardgate("publish").code == 1
        page.get_by_label("Field").select_option("alt")
        words.fill("A title")
        page.get_by_label("Field").select_option("caption")
        words.fill("Hello")
        expect(heading).to_contain_text("PassedTrial")
        assert accessibility_faults(page) == []
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#trial [role=alert]")).to_contain_text("Saved.")
        expect(heading).not_to_contain_text("Trial")
        expect(heading).to_contain_text("Passed")
        expected = (
            SHEET.replace(f'"{LONG}",', '"Book, now",,A title')
            .replace("site\r", "site,alt,caption\r")
            .replace("own.example", "own.example,,Hello")
        )
        assert (root / "cards/week.csv").read_bytes() == expected.encode()
        assert cardgate("publish").code == 0
        page.goto(f"{address}?view=calendar")
        expect(page.locator(".entry .pill")).to_have_text(["Delivered", "Delivered"])
        assert cardgate("ledger", "resend", "other").code == 0
        expect(page.locator('[data-post="other"] .pill')).to_have_text("Due now")


def test_saving_is_refused_to_others_and_over_a_changed_file(page, root):
    with previewing(root) as address:
        words, heading = opened(page, address)
        words.fill("Short")
        expect(heading).to_contain_text("Trial")
        deck, asked = root / "cards/week.csv", []
        page.route(
            "**/save",
            lambda route: (
                asked.append(route.request.post_data),
                deck.write_text(SHEET.replace("Other", "Theirs")),
                route.continue_(),
            ),
            times=1,
        )
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#trial [role=alert]")).to_contain_text("has changed since")
        assert "Short" not in deck.read_text()
        for headers in ({}, {"Origin": "http://other.example"}):
            assert page.request.post(f"{address}save", data=json.loads(asked[0]), headers=headers).status == 403
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#trial [role=alert]")).to_contain_text("Saved.")
        assert all(each in deck.read_text() for each in ("Short", "Theirs"))


def test_a_trial_is_the_very_picture_that_saving_gives(page, root, write):
    write(
        "templates/plain.html",
        PLAIN.replace(
            "{{ title }}", '<span style="white-space: pre-line">{% for each in items %}{{ each }} {% endfor %}</span>'
        ),
    )
    write(
        "cards/week.csv",
        "post,template,items.1,items.2,items.3,frame.site\nlaunch,plain,A,,,own.example\n,,One,,#N/A,\n",
    )
    with previewing(root) as address:
        words, heading = opened(page, address, "#N/A")
        expect(page.get_by_label("Field")).to_have_value("items[3]")
        for field, text in (("items[3]", "\n\n Three \n"), ("items[1]", ""), ("frame.site", "")):
            page.get_by_label("Field").select_option(field)
            words.fill(text)
        expect(page.locator("#trial [role=status]")).to_have_text("Passed")
        tried = picture(page).body()
        page.get_by_role("button", name="Save").click()
        expect(heading).not_to_contain_text("Trial")
        expect(words).to_have_value("example.com")
        assert picture(page).body() == tried


def test_tried_words_follow_to_the_posts_other_cards(page, root, write):
    write("cards/week.csv", 'post,template,size,title\nlaunch,plain,"1400x400, 600x400",Short\n')
    with previewing(root) as address:
        page.goto(f"{address}#card=launch/1@1400x400")
        page.get_by_label("Words to try").fill(LONG)
        expect(page.locator("#trial [role=status]")).to_contain_text("1 other card")
        page.get_by_role("button", name="Next card").press("ArrowRight")
        expect(page.locator("#heading")).to_contain_text("RejectedTrial, not saved600x400")
        expect(page.get_by_label("Words to try")).to_have_value(LONG)


def test_words_typed_while_it_was_stopped_get_their_own_verdict(page, root):
    with previewing(root) as address:
        words, heading = opened(page, address)
        words.fill("Short")
        expect(heading).to_contain_text("Passed")
    words.fill(f"{LONG} again")
    expect(page.locator("#trial [role=status]")).to_contain_text("Not checked")
    with previewing(root, urlsplit(address).port):
        expect(heading).to_contain_text("RejectedTrial")


def test_typing_in_one_tab_leaves_anothers_picture(page, root):
    with previewing(root) as address:
        words, heading = opened(page, address)
        words.fill("Mine")
        expect(heading).to_contain_text("Trial")
        slot = page.request.post(f"{address}open", data={"post": "launch"}).json()["slides"][1][0]["id"]
        for number in range(30):
            assert page.request.post(
                f"{address}try", data={"post": "launch", "tab": "theirs", "words": {slot: f"No. {number}"}}
            ).ok
        assert picture(page).ok


def test_a_workbooks_cell_is_named_and_can_be_copied(page, root, write):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["post", "template", "title"], ["launch", "plain", "First"], ["", "", LONG]):
        book.active.append(row)
    book.save(file)
    (root / "cards/week.csv").unlink()
    write("cards/week.xlsx", file.getvalue())
    with previewing(root) as address:
        words, heading = opened(page, address)
        words.fill("Short")
        expect(heading).to_contain_text("Passed")
        expect(page.locator("#trial")).to_contain_text("Copy the words into cards/week.xlsx, cell C3.")
        expect(page.locator("#trial button:visible")).to_have_text(["Reset", "Copy"])


def test_the_score_follows_a_save_while_the_rest_is_still_rendering(page, root, write):
    write("cardgate.toml", "deadline = 300")
    with previewing(root) as address:
        words, _ = opened(page, address)
        page.get_by_text("Advisory score").click()
        before = page.locator(".composite").inner_text()
        write("cards/slow.html", '<meta name="card-size" content="600x400"><script>cardReady = false</script>')
        expect(page.locator("#link")).to_contain_text("Rendering")
        words.fill("Short")
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".composite")).not_to_have_text(before)


def test_linked_files_and_a_deleted_output_folder_are_followed(page, tmp_path, write):
    logo = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle cx="4" cy="4" r="4" fill="%s"/></svg>'
    root = make_project(
        tmp_path / "project",
        {
            "cardgate.toml": '[brand]\nlogo = "logo.svg"',
            "templates/plain.html": PLAIN + '<img src="{{ brand.logo }}" width="50">',
        },
    )
    (root / "cards").mkdir()
    (root / "cards/week.csv").symlink_to(
        write("away/week.csv", "post,template,title\nlaunch,plain,A\n" + f',,"{LONG}"\n')
    )
    (root / "logo.svg").symlink_to(write("away/logo.svg", logo % "black"))
    with previewing(root) as address:
        _, heading = opened(page, address)
        write("away/week.csv", "post,template,title\nlaunch,plain,A\n,,B\n")
        expect(heading).to_contain_text("Passed")
        write("away/logo.svg", logo % "#fdf0d5")
        expect(page.locator(".remark").first).to_contain_text("logo")
        expect(page.locator("#link")).to_have_text("Live")
        (root / "out").rename(tmp_path / "old")
        for _ in range(300):
            page.wait_for_timeout(0 if (root / "out/index.html").exists() else 100)
        assert picture(page).ok


def test_closing_the_terminal_leaves_nothing_behind(page, root, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("t")
    start = "import signal, cardgate.cli; signal.signal(signal.SIGHUP, signal.SIG_DFL); cardgate.cli.main()"
    command, environment = (
        [sys.executable, "-c", start, "preview", "--port", "0"],
        os.environ | {"TMPDIR": str(temporary)},
    )
    with subprocess.Popen(
        command, cwd=root, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            words, heading = opened(page, first_line(process.stdout).split()[2])
            words.fill("Short")
            expect(heading).to_contain_text("Trial")
        finally:
            process.send_signal(signal.SIGHUP)
            finish(process)
    assert [*temporary.iterdir(), *root.glob("out/.*")] == []
