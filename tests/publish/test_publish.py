"""`cardgate publish` and `cardgate ledger`, run from another directory with an empty environment and no home."""

import datetime
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from publishing_support import NOON_ZONE, TOO_LONG, Reply, Site, receiver, script, states

from cardgate.config import Config, Project
from cardgate.model.cards import BadPost
from cardgate.model.errors import UsageError
from cardgate.publish import schedule

POSTER = 'destinations.poster.command = ["./post.sh"]\n'
FOLDER = 'destinations.site.folder = "published"\n'
NOTIFY = 'publish.notify_command = ["/bin/sh", "-c", "cat >> told"]\n'


def told(site: Site) -> list[list[str]]:
    return [[event["kind"] for event in notice["events"]] for notice in site.lines("told")]


def test_what_passed_goes_once_and_a_reject_holds_up_nothing(tmp_path: Path) -> None:
    site = Site(tmp_path, NOTIFY)
    site.post("good", "First slide", "Second slide")
    site.post("long", "This one fits", TOO_LONG)
    site.post("narrow", "Fits only the wide one", size="600x300, 200x300")
    run = site.publish(code=1)
    assert states(run) == {"good>site": "delivered", "long>site": "rejected", "narrow>site": "rejected"}
    assert (run["schema_version"], run["verdict"], site.published()) == (1, "fail", ["good"])
    pictures = sorted((tmp_path / "published/good").glob("*.png"))
    assert [hashlib.sha256(picture.read_bytes()).hexdigest() for picture in pictures] == [
        card["sha256"] for card in run["cards"] if card["post"] == "good"
    ]

    site.post("good", "A typo was fixed")
    site.post("long", "Now it fits")
    (tmp_path / "cards/narrow.json").unlink()
    run = site.publish()
    assert (states(run), [card["post"] for card in run["cards"]]) == ({"long>site": "delivered"}, ["long"])

    assert site.publish()["cards"] == []
    assert told(site) == [["rejected", "rejected"], ["empty"]]
    listed = json.loads(site.run("ledger", "list", "--format", "json")[0])
    assert states(listed) == {"good>site": "delivered", "long>site": "delivered"}


def test_only_due_posts_go_and_late_ones_are_told_once(tmp_path: Path) -> None:
    site = Site(tmp_path, POSTER + NOTIFY)
    script(tmp_path, "cat >> posted")
    for name, day in {"a-today": 0, "b-edge": -3, "c-late": -4, "d-tomorrow": 1}.items():
        site.post(name, day=day)
    expected = {"b-edge>poster": "ready", "a-today>poster": "ready", "c-late>poster": "late"}
    assert states(site.publish("--dry-run")) == expected
    assert not [*tmp_path.glob(".cardgate/ledger*"), *site.lines("posted"), *told(site)]

    assert {card["post"] for card in site.publish()["cards"]} == {"a-today", "b-edge"}
    assert "c-late" in site.run("publish")[0]
    assert told(site) == [["late"]]

    site.run("ledger", "resend", "c-late")
    site.run("ledger", "resend", "a-today")
    site.publish()
    posted = [(each["post"], each["round"]) for each in site.lines("posted")]
    assert posted == [("b-edge", 1), ("a-today", 1), ("c-late", 1), ("a-today", 2)]


def test_a_refusal_is_retried_and_an_unknown_is_held_until_settled(tmp_path: Path) -> None:
    site = Site(tmp_path, FOLDER + POSTER)
    site.post("launch")
    site.post("long", TOO_LONG)
    script(tmp_path, "exit 75")
    assert states(site.publish(code=5))["launch>poster"] == "refused"
    (tmp_path / "cards/long.json").unlink()
    script(tmp_path, "cat >> posted; exit 1")
    assert states(site.publish(code=5)) == {"launch>poster": "unknown"}
    script(tmp_path, "cat >> posted")
    assert "cardgate ledger settle launch --to poster" in "".join(site.run("publish", "--quiet", code=5))
    site.run("ledger", "resend", "launch", "--to", "poster", code=2)
    site.run("ledger", "settle", "launch", code=2)
    site.run("ledger", "settle", "lunch", "--to", "poster", "--delivered", code=2)
    assert len(site.lines("posted")) == 1

    site.run("ledger", "settle", "launch", "--not-delivered")
    assert states(site.publish()) == {"launch>poster": "delivered"}
    assert site.lines("posted")[1]["locations"] == {"site": str(tmp_path / "published/launch")}


def test_after_a_lost_ledger_the_folder_holds_back_the_command(tmp_path: Path) -> None:
    site = Site(tmp_path, FOLDER + POSTER)
    script(tmp_path, "cat >> posted")
    site.post("launch")
    site.publish()
    shutil.rmtree(tmp_path / ".cardgate")
    assert states(site.publish(code=5)) == {"launch>site": "delivered", "launch>poster": "unknown"}
    site.run("ledger", "settle", "launch", "--delivered")
    site.publish()
    assert (len(site.lines("posted")), site.published()) == (1, ["launch"])


def test_a_reused_id_that_is_not_due_is_told_but_fails_nothing(tmp_path: Path) -> None:
    site = Site(tmp_path, NOTIFY)
    site.post("weekly")
    site.post("soon", day=1)
    site.publish()
    site.post("weekly", day=7)
    site.publish()
    (tmp_path / "cards/new.json").write_text("{")
    assert states(site.publish(code=1)) == {"new>site": "rejected"}
    assert told(site) == [["reused"], ["rejected"]]


def test_a_destination_chooses_its_sizes(tmp_path: Path) -> None:
    site = Site(tmp_path, FOLDER + POSTER + 'destinations.site.sizes = ["400x300"]\ndestinations.poster.sizes = ["og"]')
    script(tmp_path, "cat >> posted")
    site.post("both", size="400x300, 1200x630")
    site.post("small")
    site.post("odd", size="500x300")
    outcome = states(site.publish(code=5))
    assert (outcome["small>poster"], outcome["odd>site"], site.published()) == ("skipped", "refused", ["both", "small"])
    assert [[Path(path).name for path in each["images"]] for each in site.lines("posted")] == [["01-1200x630.png"]]
    (tmp_path / "cards/odd.json").unlink()
    assert site.publish()["cards"] == []


def test_the_heartbeat_follows_finished_runs_and_no_secret_is_written(tmp_path: Path) -> None:
    with receiver() as server:
        site = Site(tmp_path, NOTIFY + 'publish.heartbeat = "${BEAT}"\ndestinations.hook.webhook = "${BEAT}?k=${PIN}"')
        site.environment |= {"BEAT": f"{server.url}/b3atpath", "PIN": "opensesame"}
        site.post("launch")
        server.replies += [Reply(401, body=b"opensesame is wrong"), Reply(404, body=b"no /b3atpath")]
        out, err = site.run("publish", code=5)
        assert "heartbeat did not get through" in err
        written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()) + (out + err).encode()
        assert (b"opensesame" in written, b"b3atpath" in written) == (False, False)

        (tmp_path / ".cardgate/ledger.sqlite").write_text("junk" * 999)
        assert "damaged" in site.run("publish", code=3)[1]
    assert [request.path for request in server.requests] == ["/b3atpath?k=opensesame", "/b3atpath"]
    assert told(site) == [["refused"], ["error"]]


def test_no_cards_and_no_browser_are_unverified(tmp_path: Path) -> None:
    site = Site(tmp_path, NOTIFY + 'browser = "/no/such/browser"')
    site.environment.clear()
    assert site.publish(code=3)["verdict"] == "unverified"
    site.post("launch")
    site.run("publish", code=3)
    assert (site.published(), len(told(site))) == ([], 2)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("[destinations.a]", "exactly one"),
        ('destinations.a = {folder = "a", command = ["b"]}', "exactly one"),
        ('destinations.a = {folder = "a", prefix = "b"}', "unknown key `prefix`"),
        ('destinations.a.webhook = "example.com"', "starts with https"),
        ('destinations.a = {folder = "a", sizes = ["huge"]}', "is not a size"),
        ('destinations = {a.folder = "x", b.folder = "./x"}', "the same folder"),
        ('publish.ledger = "out/ledger.sqlite"', "safe to delete"),
    ],
)
def test_bad_settings_are_explained(tmp_path: Path, config: str, message: str) -> None:
    assert message in Site(tmp_path, config).run("publish", code=2)[1]


def test_until_keeps_what_could_still_be_published(tmp_path: Path) -> None:
    project = Project(tmp_path, Config(timezone=NOON_ZONE))
    today = project.now().date()
    posts = [BadPost(str(day), "", "", today + datetime.timedelta(day)) for day in (-4, -3, 7, 8)]
    posts.append(BadPost("undated", "", ""))
    for day in ("+7", str(today + datetime.timedelta(7))):
        assert [post.id for post in schedule.until(posts, project, day)] == ["-3", "7", "undated"]
    for day in ("friday", "7", "+99999999999", "2027-02-30"):
        with pytest.raises(UsageError, match="not a day"):
            schedule.until(posts, project, day)


def test_today_is_the_projects_own(tmp_path: Path) -> None:
    west, east = (Project(tmp_path, Config(timezone=zone)).now().date() for zone in ("Etc/GMT+12", "Etc/GMT-14"))
    assert west < east
    for zone in ("Mars/Olympus", "Europe", "../UTC"):
        with pytest.raises(UsageError, match="not known"):
            Project(tmp_path, Config(timezone=zone)).now().date()
