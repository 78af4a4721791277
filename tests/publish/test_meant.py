"""Nothing goes out that its author did not mean: not early, not twice, not never, and not with the wrong content."""

import datetime
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from publishing_support import NOON_ZONE, TOO_LONG, Reply, Site, receiver, script, states

HEADER = "post,template,size,title"
ROW = "plain,400x300"
PAGE = '<meta name="card-size" content="400x300">{}<body style="margin:40px;font:28px sans-serif">Hello {}</body>'
POSTER = '[destinations.poster]\ncommand = ["./post.sh"]\n'
TELL = '[publish]\nnotify_command = ["./tell.sh"]\n'


def moment(**ahead):
    return datetime.datetime.now(ZoneInfo(NOON_ZONE)) + datetime.timedelta(**ahead)


def day(days=0):
    return moment(days=days).date()


def write(site, name, text):
    (site.root / "cards" / name).write_text(text)


def deck(title, more=""):
    return f"template: plain\nsize: 400x300\ntitle: {title}\n{more}"


def posted(site):
    return [each["post"] for each in site.lines("posted.log")]


def new_site(root, config=""):
    site = Site(root, config)
    script(root, "cat >> posted.log")
    script(root, "cat >> told.log", "tell.sh")
    return site


@pytest.fixture
def site(tmp_path):
    return new_site(tmp_path / "site")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """One run over many decks. The posts whose ids start with `go` are the ones that are meant."""
    words = 'approval_columns = ["estado"]\nyes_words = ["sí"]\n'
    site = new_site(tmp_path_factory.mktemp("mixed") / "site", TELL + words)
    later, earlier, far = moment(hours=3), moment(hours=-3), day(30)
    east = later.astimezone(datetime.timezone(datetime.timedelta(hours=14)))
    sheets = {
        "status": f"status\nstatus-draft,{ROW},A,DRAFT do not post\nstatus-empty,{ROW},B,\ngo-status,{ROW},C,Approved",
        "approved": f"Approved?\nnot-approved,{ROW},D,FALSE\ngo-approved,{ROW},E,TRUE",
        "draft": f"draft\nticked-draft,{ROW},F,x\ngo-no-draft,{ROW},G,",
        "spanish": f"Estado\nborrador,{ROW},H,borrador\ngo-spanish,{ROW},I,Sí",
        "undated": f"date\ngo-dated,{ROW},J,{day()}\nundated,{ROW},K,\ngo-now,{ROW},L,now",
        "gap": f"date\ngo-above-gap,{ROW},M,{day()}\n,,,,\n,,,An idea for later,",
        "clock": f"date\nlater,{ROW},N,{later:%Y-%m-%d %H:%M}\ngo-earlier,{ROW},O,{earlier:%Y-%m-%d %H:%M}\n"
        f"later-east,{ROW},P,{east.isoformat()}",
        "time": f"date,time\nlater-column,{ROW},Q,{day()},{later:%I:%M %p}\ngo-column,{ROW},R,{day()},{earlier:%H:%M}",
        "yearless": f"Publish Date\nyearless,{ROW},S,1 Feb",
        "with-hour": f"Publish Date\nwith-hour,{ROW},T,{far} 9am",
    }
    for name, text in sheets.items():
        write(site, f"{name}.csv", f"{HEADER},{text}\n")
    write(site, "cut.csv", f"{HEADER},date\ngo-whole,{ROW},U,{day()}\ncut-off,{ROW},Half a ti")
    write(site, "underscore.html", PAGE.format(f'<meta name="card_date" content="{far}">', 1))
    write(site, "property.html", PAGE.format(f'<meta property="card-date" content="{far}">', 2))
    write(site, "value.html", PAGE.format(f'<meta name="card-date" value="{far}">', 3))
    write(site, "dat.yaml", deck("V", "dat: 1 Feb"))
    write(site, "swallowed.yaml", deck("W", f"caption: |\n  Hello\n  date: {far}\n"))
    write(site, "error.yaml", deck("X", "caption: '#N/A'"))
    write(site, "braces.yaml", deck("Y", "caption: 'Hello {{ name }}'"))
    write(site, "garbled.yaml", deck("Z", "alt: CafÃ©"))
    write(site, "go-caption.yaml", deck("Café", "caption: 'No. 1 in 2027! #TODO #news https://example.com/null?a=1&b'"))
    (site.root / "templates/ticket.html").write_text(PAGE.format("", "{{ status }}"))
    write(site, "go-printed.yaml", "template: ticket\nstatus: Sold out")
    return site, site.publish(code=1)


def test_what_is_meant_goes_and_nothing_else(mixed):
    site, _ = mixed
    meant = "above-gap approved caption column dated earlier no-draft now printed spanish status whole"
    assert site.published() == [f"go-{name}" for name in meant.split()]
    assert len(list(site.root.glob("published/go-above-gap/*.png"))) == 1


@pytest.mark.parametrize(
    ("post", "why"),
    [
        ("status-draft", 'says "DRAFT do not post". Write yes'),
        ("status-empty", "is empty. Write yes"),
        ("not-approved", 'says "FALSE"'),
        ("ticked-draft", "write no"),
        ("borrador", 'says "borrador"'),
        ("undated", "now"),
    ],
)
def test_a_draft_is_held_and_the_run_the_notice_and_the_page_say_why(mixed, post, why):
    site, run = mixed
    [event] = [each for each in run["events"] if each["post"] == post]
    assert (states(run)[f"{post}>site"], event["kind"]) == ("held", "draft")
    assert why in event["message"]
    assert event in site.lines("told.log")[0]["events"]
    assert f"{post} is held as a draft" in (site.root / "out/index.html").read_text()


def test_a_post_waits_for_its_time(mixed):
    site, run = mixed
    assert run["upcoming"] == 3
    assert not [name for name in site.published() if name.startswith("later")]


@pytest.mark.parametrize(
    ("post", "cure"),
    [
        ("yearless", "Rename it to `date`"),
        ("with-hour", "Rename it to `date`"),
        ("cut-off", "ends in the middle of this row"),
        ("underscore", 'name="card-date"'),
        ("property", 'name="card-date"'),
        ("value", 'name="card-date"'),
        ("dat", "`date`"),
        ("swallowed", "is a line of the caption"),
        ("error", "#N/A"),
        ("braces", "{{ name }}"),
        ("garbled", "Ã©"),
    ],
)
def test_a_near_miss_fails_its_post(mixed, post, cure):
    [card] = [each for each in mixed[1]["cards"] if each["post"] == post]
    assert card["verdict"] == "fail"
    assert cure in " ".join(each["message"] for each in card["findings"])


def test_a_long_notice_fits_every_service(mixed):
    [notice] = mixed[0].lines("told.log")
    assert len(notice["title"] + notice["body"]) <= 1024
    assert "more, which `cardgate publish --dry-run` lists" in notice["body"]


def test_a_standing_fault_is_told_once_a_day(site):
    site.configure(TELL)
    site.post("broken", TOO_LONG)
    site.publish(code=1)
    site.publish(code=1)
    assert len(site.lines("told.log")) == 1
    record = site.root / ".cardgate/ledger.sqlite.told"
    record.write_text(record.read_text().replace(str(day()), str(day(-1))))
    site.publish(code=1)
    assert len(site.lines("told.log")) == 2


def test_an_idle_run_starts_no_browser_though_a_draft_is_waiting(site):
    write(site, "draft.yaml", deck("Hello", "status: draft"))
    assert "held as a draft" in "".join(site.run("publish"))
    shutil.rmtree(site.root / ".cardgate/cache")
    site.environment["CARDGATE_BROWSER"] = "/nowhere"
    assert states(site.publish()) == {"draft>site": "held"}
    assert not (site.root / ".cardgate/cache").exists()


def test_a_new_destination_gets_only_what_has_not_gone_yet(site):
    site.post("old")
    site.publish()
    site.configure(f'destinations.site.folder = "published"\n{POSTER}')
    site.post("new")
    site.publish()
    assert posted(site) == ["new"]
    site.run("ledger", "resend", "old", "--to", "poster")
    site.publish()
    assert posted(site) == ["new", "old"]


def test_the_samples_go_only_to_a_folder(site):
    shutil.rmtree(site.root / "templates")
    (site.root / "cardgate.toml").unlink()
    site.run("init", str(site.root))
    with (site.root / "cardgate.toml").open("a") as config:
        config.write(f"\n{POSTER}")
    site.publish()
    assert (bool(site.published()), posted(site)) == (True, [])


def test_a_copied_or_renamed_deck_is_held_but_the_same_words_next_week_go(site):
    write(site, "launch.yaml", deck("Hello", f"date: {day(-2)}"))
    shutil.copy(site.root / "cards/launch.yaml", site.root / "cards/launch (conflicted copy).yaml")
    run = site.publish(code=1)
    assert site.published() == ["launch"]
    assert [each["kind"] for each in run["events"]] == ["duplicate"]
    assert "has the same words and date as launch" in (site.root / "out/index.html").read_text()
    (site.root / "cards/launch (conflicted copy).yaml").unlink()
    (site.root / "cards/launch.yaml").rename(site.root / "cards/renamed.yaml")
    write(site, "again.yaml", deck("Hello", f"date: {day()}"))
    assert states(site.publish(code=1)) == {"renamed>site": "held", "again>site": "delivered"}
    site.run("ledger", "resend", "renamed", "--to", "site")
    assert states(site.publish()) == {"renamed>site": "delivered"}


def test_a_reused_id_is_an_event_but_a_mended_typo_is_not(site):
    write(site, "daily.yaml", deck("Mondya", f"date: {day(-1)}"))
    site.post("coming", day=5)
    site.publish()
    write(site, "daily.yaml", deck("Monday", f"date: {day(-1)}"))
    assert site.publish()["events"] == []
    write(site, "daily.yaml", deck("Tuesday", f"date: {day()}"))
    [event] = site.publish(code=1)["events"]
    assert (event["kind"], "cardgate ledger resend daily" in event["message"]) == ("reused", True)
    site.run("ledger", "resend", "daily")
    site.publish()
    assert site.published() == ["daily", "daily.2"]


def test_git_clean_does_not_make_posts_go_again(site):
    site.configure(POSTER)
    site.post("launch")
    site.publish()
    for command in ("init -q", "add cards templates cardgate.toml post.sh posted.log"):
        subprocess.run(["git", *command.split()], cwd=site.root, check=True)
    site.publish()
    subprocess.run(["git", "clean", "-xdfq"], cwd=site.root, check=True)
    assert not (site.root / ".cardgate").exists()
    site.publish()
    assert posted(site) == ["launch"]


def test_another_projects_post_in_a_shared_folder_is_not_taken_for_this_one(tmp_path):
    first, second = (new_site(tmp_path / name, 'destinations.shared.folder = "../shared"') for name in "ab")
    first.post("launch", "From the first")
    second.post("launch", "From the second")
    first.publish()
    [delivery] = second.publish(code=5)["deliveries"]
    assert (delivery["state"], "another project" in delivery["detail"]) == ("refused", True)


def test_two_destinations_that_differ_only_in_sizes_can_both_be_renamed(site):
    def configure(*names):
        sizes = zip(names, ("400x300", "500x300"), strict=True)
        site.configure("".join(f'[destinations.{n}]\ncommand = ["./post.sh"]\nsizes = ["{s}"]\n' for n, s in sizes))

    configure("feed", "story")
    site.post("launch", size="400x300, 500x300")
    site.publish()
    configure("b", "a")
    site.publish()
    assert posted(site) == ["launch", "launch"]


@pytest.mark.parametrize("fault", ["link", "deck", "folder"])
def test_what_may_hide_a_due_post_fails_the_run_and_stops_no_other(site, fault):
    site.post("first")
    write(site, "week.yaml", deck("Hello"))
    site.publish()
    site.post("second")
    if fault == "link":
        (site.root / "cards/drive").symlink_to(site.root / "unmounted")
    elif fault == "deck":
        write(site, "week.yaml", deck("Hello") + "---\ntitle: 'unclosed\n")
    elif os.geteuid():
        (site.root / "cards/private").mkdir(mode=0)
    else:
        pytest.skip("root reads every folder")
    assert site.publish(code=1)["events"]
    assert "second" in site.published()


def test_a_dry_run_does_not_promise_an_image_that_is_too_large_to_send(site):
    noise = """<canvas width=3200 height=3200></canvas><script>
      const context = document.querySelector("canvas").getContext("2d"), image = context.createImageData(3200, 3200);
      let seed = 1;
      const pixels = new Uint32Array(image.data.buffer);
      pixels.forEach((_, index) => { pixels[index] = (seed = seed * 48271 % 2147483647) | 0xff000000 });
      context.putImageData(image, 0, 0);
    </script><p style="position:absolute;top:99px;left:99px;background:#fff;font:200px sans-serif">Hello</p>"""
    site.configure("deadline = 90")
    write(
        site,
        "noise.html",
        f'<meta name="card-size" content="3200x3200"><style>canvas{{position:fixed;inset:0}}</style>{noise}',
    )
    run = site.publish("--dry-run", code=3)
    assert states(run) == {"noise>site": "rejected"}
    assert "25 MB" in json.dumps(run["cards"])


def test_the_documented_script_does_not_say_delivered_without_jq(site):
    manual = (Path(__file__).parents[2] / "docs/publishing.md").read_text()
    script(site.root, re.search(r"```sh\n#!/bin/sh\n(.*?)```", manual, re.DOTALL)[1])
    (site.root / "bin").mkdir()
    script(site.root / "bin", "exit 0", "curl")
    (site.root / "bin/cat").symlink_to(shutil.which("cat"))
    text = (site.root / "post.sh").read_text()
    (site.root / "post.sh").write_text(text.replace("\n", f"\nPATH={site.root}/bin\n", 1))
    site.configure(POSTER)
    site.post("launch")
    assert states(site.publish(code=5)) == {"launch>poster": "refused"}


def test_the_idempotency_key_changes_when_a_refused_post_is_edited(site):
    with receiver() as hook:
        site.configure(f'destinations.hook.webhook = "{hook.url}"')
        hook.replies += [Reply(422), Reply(422)]
        site.post("launch", "Hello")
        site.publish(code=5)
        site.publish(code=5)
        site.post("launch", "Mended")
        site.publish()
    first, same, edited = (each.headers["Idempotency-Key"] for each in hook.requests)
    assert first == same != edited


def test_a_secret_that_is_echoed_as_json_stays_hidden(site):
    site.environment["HOOK_TOKEN"] = "head-of-it/tail-of-it"
    with receiver() as hook:
        site.configure(f'[destinations.hook]\nwebhook = "{hook.url}"\nheaders = {{X-Who = "${{HOOK_TOKEN}}"}}')
        hook.replies.append(Reply(400, body=rb'{"unknown": "head-of-it\/tail-of-it"}'))
        site.post("launch")
        said = "".join(site.run("publish", code=5))
    assert ("unknown" in said, "tail-of-it" in said) == (True, False)
