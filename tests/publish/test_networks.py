"""From a sheet to all five networks, through the real command."""

import datetime
import io
import json
import stat
from contextlib import ExitStack

import pytest
import stand_ins
from PIL import Image
from publishing_support import Site, states
from pypdf import PdfReader
from stand_ins import TOKEN

from cardgate.model.captions import length

KINDS = {"sky": "Bluesky", "toot": "Mastodon", "insta": "Instagram", "work": "Linkedin", "chat": "Telegram"}
HEADER = "post,template,size,title,alt,caption,caption.sky,destinations\n"


@pytest.fixture
def project(tmp_path):
    with ExitStack() as stack:
        networks = {
            name: stack.enter_context(stand_ins.running(getattr(stand_ins, kind)())) for name, kind in KINDS.items()
        }
        tables = [f"[destinations.{name}]\n{each.settings()}" for name, each in networks.items()]
        site = Site(tmp_path, stack.enter_context(stand_ins.bucket()) + "".join(tables))
        site.environment |= stand_ins.ENVIRONMENT
        yield site, networks


def sheet(site, rows):
    (site.root / "cards/week.csv").write_text(HEADER + rows)


def test_a_sheet_of_carousels_reaches_all_five_each_as_suits_it(project):
    site, networks = project
    sheet(
        site,
        'launch,plain,"400x500, 640x360, 360x640",One,First,For all,For Bluesky,\n,,,Two,Second,,,\nnote,plain,400x400,Three,,Only here,,"Chat, toot"\n',
    )
    run = site.publish()
    assert set(states(run)) == {*(f"launch>{name}" for name in (*KINDS, "media")), "note>chat", "note>toot"}
    assert set(states(run).values()) == {"delivered"}
    first = {name: next(post for post in each.posts if post.caption != "Only here") for name, each in networks.items()}
    assert {name: post.caption for name, post in first.items()} == dict.fromkeys(KINDS, "For all") | {
        "sky": "For Bluesky"
    }
    pictures = {name: [Image.open(io.BytesIO(each)) for each in first[name].files] for name in ("sky", "toot", "insta")}
    assert {name: [(each.format, each.size) for each in both] for name, both in pictures.items()} == {
        "sky": [("JPEG", (400, 500))] * 2,
        "toot": [("PNG", (640, 360))] * 2,
        "insta": [("JPEG", (400, 500))] * 2,
    }
    gated = [(site.root / "out" / card["image"]).read_bytes() for card in run["cards"] if card["viewport"] == "400x500"]
    assert (first["insta"].files, first["insta"].alts) == (gated, ["First", "Second"])
    assert len(PdfReader(io.BytesIO(first["work"].files[0])).pages) == 2
    calls = {name: len(each.calls) for name, each in networks.items()}
    assert (site.publish()["idle"], calls) == (True, {name: len(each.calls) for name, each in networks.items()})
    stored = [path for path in site.root.rglob("*") if path.is_file() and path.name != "tokens.json"]
    secrets = (TOKEN.encode(), networks["insta"].token.encode())
    assert [path for path in stored if any(secret in path.read_bytes() for secret in secrets)] == []


def test_a_limit_is_told_days_ahead_and_holds_that_destination_alone(project):
    site, networks = project
    sheet(site, f"launch,plain,400x500,One,,{'word ' * 70},,\n")
    said = site.run("render", code=1)[0]
    assert "The caption has 349 characters, and sky takes at most 300" in said
    assert said.count("cannot go to") == 1
    assert "cannot go to sky" in (site.root / "out/index.html").read_text()
    assert [key for key, state in states(site.publish(code=1)).items() if state != "delivered"] == ["launch>sky"]
    sheet(site, f"launch,plain,400x500,One,,{'word ' * 70},Short,\n")
    assert states(site.publish()) == {"launch>sky": "delivered"}
    assert [len(each.posts) for each in networks.values()] == [1] * 5


def test_yaml_takes_captions_and_a_wrong_destination_fails_its_post(project):
    site, networks = project
    deck = "template: plain\nsize: 400x400\ncaption: All\nslides: [{title: One}]\n"
    (site.root / "cards/a.yaml").write_text(f"{deck}captions: {{chat: Own}}\ndestinations: [chat]")
    (site.root / "cards/b.yaml").write_text(f"{deck}destinations: chta")
    run = site.publish(code=1)
    assert [post.caption for each in networks.values() for post in each.posts] == ["Own"]
    assert 'Did you mean "chat"?' in run["cards"][1]["findings"][0]["message"]
    assert run["cards"][0]["findings"] == []


def test_a_dry_run_signs_in_and_posts_nothing(project):
    site, networks = project
    sheet(site, "launch,plain,400x500,One,,Hello,,\n")
    networks["chat"].token = "another"
    said = "".join(site.run("publish", "--dry-run", code=5))
    assert all(f"signed in as {name}" in said for name in ("@cards.test", "@cards.", "Cards Ltd"))
    assert ("chat could not sign in" in said, TOKEN in said) == (True, False)
    assert [each.posts for each in networks.values()] == [[]] * 5
    assert not (site.root / ".cardgate/tokens.json").exists()


def test_a_token_is_renewed_for_its_owner_alone_and_warned_of_where_it_cannot_be(project):
    site, networks = project
    site.post("later", day=30)
    assert site.publish()["events"] == []
    file = site.root / ".cardgate/tokens.json"
    assert (networks["insta"].token in file.read_text(), stat.S_IMODE(file.stat().st_mode)) == (True, 0o600)
    kept = json.loads(file.read_text())
    for each in kept["tokens"].values():
        each["expires"] = each["next_renewal"] = str(datetime.date.today() - datetime.timedelta(2))
    file.write_text(json.dumps(kept))
    assert [(each["kind"], each["destination"]) for each in site.publish()["events"]] == [("token", "work")]
    assert len(networks["insta"].calls) == 2


@pytest.mark.parametrize(
    ("caption", "unit", "counted"),
    [
        ("👩‍👩‍👧 é", "graphemes", 3),
        ("👋 a", "utf-16", 4),
        ("Hi @ada@social.example https://example.com/a/very/long/address/indeed", "mastodon", 31),
        ("👩‍👩‍👧 日本 a https://example.com", "x", 33),
    ],
)
def test_each_network_counts_in_its_own_unit(caption, unit, counted):
    assert length(caption, unit) == counted


def test_the_presets_know_their_networks_limits(cardgate, write):
    write("templates/t.html", "<body style='margin:90px;font:60px sans-serif'>{{ title }}")
    long = [
        {
            "post": name,
            "size": f"{name}, 600x400" if name in ("bluesky", "mastodon") else name,
            "caption": "word " * 700,
        }
        for name in ("bluesky", "x", "mastodon", "linkedin", "pinterest")
    ]
    tags = {"post": "tags", "size": "instagram", "caption": " ".join(f"#tag{number}" for number in range(40))}
    posts = [each | {"template": "t", "slides": [{"title": "Hello"}]} for each in (*long, tags)]
    write(
        "cards/a.json",
        json.dumps(
            [*posts, {"post": "pins", "template": "t", "size": "pinterest", "slides": [{"title": "Hello"}] * 6}]
        ),
    )
    cards = cardgate("render", "--format", "json").report["cards"]
    assert {tuple(each["check"] for each in card["results"] if each["outcome"] != "pass") for card in cards} == {
        ("platform",)
    }


def test_slides_shape_and_bytes_are_limits_too(project):
    site, _ = project
    with (site.root / "cardgate.toml").open("a") as config:
        config.write("[presets.bluesky]\nmax_bytes = 100")
    site.post("tall", *"ABCDE", size="300x500")
    notes = json.loads(site.run("render", "--format", "json", code=1)[0])["notes"]
    assert [note.partition("cannot go to ")[2].split()[:3] for note in notes] == [
        ["insta.", "At", "300x500"],
        ["sky.", "An", "image"],
        ["toot.", "It", "has"],
    ]
