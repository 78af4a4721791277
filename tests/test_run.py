"""Runs that share a project: each updates its own posts in out/, and none disturbs another."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest
from page_support import previewing
from publishing_support import TOO_LONG, Site, finish, script, states, wait_until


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
