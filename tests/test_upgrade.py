"""A project that the first release stored opens whole."""

import json
import shutil

import pytest
from first_release import first_release
from publishing_support import Reply, Site, receiver, script, states

TEMPLATE = """<meta name="card-size" content="400x300"><link rel="stylesheet" href="%s/a.css">
<body style="margin:30px;font:20px sans-serif"><h1>{{ title }}</h1><footer>{{ frame.phone }} · desk 14</footer>
{%% if frame.badge %%}<p hidden>{{ frame.badge }}</p>{%% endif %%}"""
CONFIG = """assets.hosts = ["%s"]
frame.phone = "555-0100"
publish.notify_command = ["/bin/sh", "-c", "cat >> told"]
destinations.site.folder = "published"
destinations.poster.command = ["./post.sh"]
destinations.wide = {command = ["./post.sh", "wide"], sizes = ["og"]}
"""
DECKS = {
    "approved": "template: own\nbaseline: true\nslides: [{title: One}, {title: Two}]",
    "signed": "template: own\nbaseline: true\ntitle: Signed",
    "starter": "template: carousel\nsize: linkedin\nframe: {badge: NEW}\nslides: [{title: A *fine* day}, {title: List, items: [a, b]}]",
    "doubted": "template: own\ntitle: Doubted",
    "late": "template: own\ndate: 2020-01-01\ntitle: Late",
    "broken": "template: own\ndate: 2999-01-01\ntitle: Broken\nframe: {badge: LOST}",
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("project"))
    present, site.program = site.program, first_release(tmp_path_factory.mktemp("release"))
    script(site.root, 'post=$(cat); echo "$post" >> posted; case "$post" in *doubted*) exit 1;; esac')
    for name, deck in DECKS.items():
        (site.root / f"cards/{name}.yaml").write_text(deck)
    with receiver() as server:
        server.replies.append(Reply(200, {"Content-Type": "text/css"}, b"h1 { color: navy }"))
        site.configure(CONFIG % server.url.removeprefix("http://"))
        (site.root / "templates/own.html").write_text(TEMPLATE % server.url)
        site.run("render", code=1)
    for arguments in (["approved", "starter"], ["approved", "--footer"], ["signed", "--reason", "Seen"]):
        site.run("approve", *arguments, "--confirm")
    site.publish(code=5)
    site.run("render", code=1)
    ledger = json.loads(site.run("ledger", "list", "--format", "json")[0])
    site.program = present
    backup = shutil.copytree(site.root, tmp_path_factory.mktemp("backup"), dirs_exist_ok=True)
    return site, backup, json.loads((site.root / "out/report.json").read_text()), ledger


@pytest.fixture
def old(stored):
    site, backup, *rest = stored
    shutil.rmtree(site.root)
    shutil.copytree(backup, site.root)
    return site, *rest


pytestmark = pytest.mark.xdist_group("upgrade")


def essence(report):
    kept = ("baseline", "approved-footer", "frame-text")
    return [
        (
            card["id"],
            card["verdict"],
            card["sha256"],
            card["sign_off"],
            [(each["check"], each["outcome"]) for each in card["results"] if each["check"] in kept],
        )
        for card in report["cards"]
    ]


def test_its_output_folder_and_report_give_the_same_verdicts(old):
    site, report, _ = old
    assert report["tool"] == "cardgate 0.1.0"
    assert report["summary"] == {"passed": 7, "failed": 1, "unverified": 0}
    assert essence(json.loads(site.run("check", "--format", "json", code=1)[0])) == essence(report)
    audited = site.run("check", str(site.root / "out/report.json"), "--format", "json", code=1)[0]
    assert essence(json.loads(audited)) == essence(report)
    site.run("approve", "doubted", "--confirm")


def test_its_baselines_footers_sign_offs_and_cached_assets_serve_a_new_render(old):
    site, report, _ = old
    site.run("render", str(site.root / "cards/approved.yaml"))
    assert essence(json.loads((site.root / "out/report.json").read_text())) == essence(report)
    assert essence(json.loads(site.run("render", "--format", "json", code=1)[0])) == essence(report)
    (site.root / "cards/doubted.yaml").write_text(DECKS["doubted"] + "\nframe: {phone: 555-0108}")
    assert "differs from the approved" in site.run("render", code=1)[0]


def test_its_ledger_is_whole_and_nothing_is_posted_again(old):
    site, _, ledger = old
    posted, published = site.lines("posted"), site.published()
    listed = json.loads(site.run("ledger", "list", "--format", "json")[0])
    assert [
        {key: new[key] for key in each} for each, new in zip(ledger["deliveries"], listed["deliveries"], strict=True)
    ] == ledger["deliveries"]
    site.configure(
        (site.root / "cardgate.toml")
        .read_text()
        .partition("\n")[2]
        .replace("destinations.poster", "destinations.renamed")
    )
    run = site.publish(code=5)
    assert states(run)["doubted>renamed"] == "unknown"
    assert [event["kind"] for event in run["events"]] == ["unknown"]
    assert (site.lines("posted"), site.published()) == (posted, published)
