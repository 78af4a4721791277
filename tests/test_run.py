"""Runs that share a project: each updates its own posts in out/, and none disturbs another."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest
from page_support import previewing
from publishing_support import TOO_LONG, Site, finish, script, states, wait_until
from sample_cards import page


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    site.post("today", "Hello today")
    site.post("later", TOO_LONG, day=5)
    return site


def exported(site):
    report = json.loads((site.root / "out/report.json").read_text())
    assert all((site.root / "out" / card["image"]).is_file() for card in report["cards"] if card["image"])
    return {card["post"]: card["verdict"] for card in report["cards"]}


@pytest.mark.parametrize(
    "command", [("publish",), ("publish", "--dry-run"), ("render", "--until", "+1"), ("render", "cards/today.json")]
)
def test_a_run_speaks_of_its_own_posts_and_keeps_the_others(site, command):
    site.run("render", code=1)
    arguments = [str(site.root / each) if each.startswith("cards") else each for each in command]
    printed = json.loads(site.run(*arguments, "--format", "json")[0])
    assert [card["post"] for card in printed["cards"]] == ["today"]
    assert exported(site) == {"later": "fail", "today": "pass"}
    assert "later/1@400x300" in (site.root / "out/index.html").read_text()
    assert (
        site.run("check", str(site.root / "out/report.json"), "--format", "json", code=1)[0]
        == (site.root / "out/report.json").read_text()
    )


def test_only_posts_that_no_longer_exist_are_dropped(site):
    sheet = site.root / "cards/week.csv"
    sheet.write_text("post,template,size,title\na,plain,400x300,One\nb,plain,400x300,Two\n")
    site.run("render", code=1)
    only_today = ("render", str(site.root / "cards/today.json"))
    sheet.write_text('post,title\na,"cut off')
    site.run(*only_today)
    assert list(exported(site)) == ["later", "today", "a", "b"]
    sheet.write_text("post,template,size,title\na,plain,400x300,One\n")
    (site.root / "cards/later.json").unlink()
    site.run(*only_today)
    assert list(exported(site)) == ["today", "a"]
    assert sorted(path.name for path in site.root.glob("out/*/*")) == ["a", "a", "today", "today"]


def test_the_other_posts_follow_a_changed_setting(site):
    site.run("render", code=1)
    site.configure("gate.margin = 60")
    site.run("render", str(site.root / "cards/later.json"), code=1)
    assert exported(site) == {"later": "fail", "today": "fail"}


def test_publishing_holds_the_bytes_that_passed_whatever_is_rendered_meanwhile(site):
    site.configure(
        'destinations.a.command = ["./post.sh"]\ndestinations.b.command = ["/bin/sh", "-c", "cat >> posted"]'
    )
    script(site.root, "touch begun; until [ -e go ]; do sleep 0.02; done")
    publishing = site.start("publish", "--format", "json")
    wait_until((site.root / "begun").exists)
    site.post("today", TOO_LONG)
    site.run("render", code=1)
    (site.root / "go").touch()
    run = json.loads(finish(publishing)[0])
    assert states(run) == {"today>a": "delivered", "today>b": "delivered"}
    assert site.lines("posted")[0]["files"][0]["sha256"] == run["cards"][0]["sha256"]
    assert exported(site) == {"later": "fail", "today": "fail"}
    assert "0 passed, 2 failed, 0 unverified" in site.run("check", code=1)[0]


def test_render_publish_and_preview_together(site):
    for number in range(6):
        site.post(f"p{number}", f"Post {number}", "Second slide")
    commands = [
        ("render", "--until", "+1"),
        ("publish",),
        ("publish", "--dry-run"),
        ("render", str(site.root / "cards/p3.json")),
    ]
    with previewing(site.root) as address, ThreadPoolExecutor() as threads:
        list(threads.map(lambda command: site.run(*command), commands))
        wait_until(lambda: len(exported(site)) == 8)
        for card in json.loads(site.run("check", "--format", "json", code=1)[0])["cards"]:
            with urlopen(address + card["image"]) as answer:
                assert answer.read() == (site.root / "out" / card["image"]).read_bytes()
    assert site.published() == [*(f"p{number}" for number in range(6)), "today"]
    assert "13 passed, 1 failed, 0 unverified" in site.run("check", code=1)[0]


def test_a_page_on_standard_input_is_gated(tmp_path):
    def piped(html):
        command = [sys.executable, "-m", "cardgate", "render", "-", "--format", "json"]
        return subprocess.run(command, cwd=tmp_path, input=html.encode(), capture_output=True, check=False)

    good = piped(page("<h1>Café olé</h1>"))
    [card] = json.loads(good.stdout)["cards"]
    assert (good.returncode, card["id"], (tmp_path / "out" / card["image"]).is_file()) == (0, "stdin/1@600x400", True)
    assert [piped(html).returncode for html in (page("<h1>#N/A</h1>"), "")] == [1, 2]


def test_a_ready_page_obeys_the_limit_on_characters(cardgate, write):
    write("cards/long.html", page("<p>" + "word " * 40_000))
    write("cards/styled.html", page("<h1>Hello</h1><p hidden>" + "word " * 40_000))
    long, styled = cardgate("render", "--format", "json").cards.values()
    assert ("shows 199,999 characters" in long["findings"][0]["message"], styled["verdict"]) == (True, "pass")
