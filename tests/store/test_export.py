"""The output folder: what is kept, what is done again, and what `check` will not trust."""

import asyncio
import hashlib
import json
import os
import subprocess
import sys

import msgspec
import pytest
from PIL import Image
from pypdf import PdfReader
from sample_cards import TITLE, page, picture

from cardgate import api
from cardgate.capture.installed import find_browsers
from cardgate.workers import available_cores


@pytest.fixture
def launches(write, tmp_path):
    """Two cards, one with a logo, and a count of the browser's launches."""
    write("cards/a.html", page(TITLE + "<img src=assets/logo.jpg>"))
    write("cards/b.html", page(TITLE))
    write("cards/assets/logo.jpg", picture())
    write("cardgate.toml", 'browser = "./browser"\n')
    write("browser", f'#!/bin/sh\necho >> {tmp_path}/launches\nexec "{find_browsers("", tmp_path)[0]}" "$@"').chmod(
        0o755
    )
    return lambda: len((tmp_path / "launches").read_text())


def stamps(tmp_path):
    return [path.stat().st_mtime_ns for path in sorted((tmp_path / "out/images").rglob("*.png"))]


def test_only_what_changed_is_captured_again(cardgate, write, tmp_path, launches):
    first = cardgate("render", "--format", "json")
    before = stamps(tmp_path)
    assert (cardgate("render", "--format", "json").stdout, launches()) == (first.stdout, 1)

    write("cardgate.toml", 'browser = "./browser"\n[gate]\nmargin = 30')
    assert ('"threshold":30' in cardgate("render", "--format", "json").stdout, launches()) == (True, 1)

    write("cards/assets/logo.jpg", picture("navy"))
    cardgate("render")
    assert [old == new for old, new in zip(before, stamps(tmp_path), strict=True)] == [False, True]


def test_an_altered_image_is_exported_again(cardgate, tmp_path, launches):
    cardgate("render")
    (tmp_path / "out/images/b/01-600x400.png").write_bytes(picture(form="PNG"))
    assert (cardgate("render").code, launches(), cardgate("check").code) == (0, 1, 0)


def test_leftovers_go_but_only_those_that_cardgate_wrote(cardgate, write, tmp_path, launches):
    cardgate("render")
    mine = write("out/images/a/notes.txt", "mine")
    (tmp_path / "cards/a.html").unlink()
    assert list(cardgate("render", "--format", "json").cards) == ["b/1@600x400"]
    assert list(mine.parent.iterdir()) == [mine]


def test_someone_elses_page_is_never_overwritten(cardgate, write, launches):
    theirs = write("site/index.html", "mine")
    assert (cardgate("render", "--out", "site").code, theirs.read_text()) == (2, "mine")


@pytest.mark.parametrize(
    "name",
    [
        "images/b/01-600x400.png",
        "evidence/b/01-600x400.stencil.png",
        "evidence/b/01-600x400.survey.json",
        "manifest.json",
    ],
)
def test_a_missing_altered_or_linked_file_is_unverified(cardgate, write, tmp_path, launches, name):
    cardgate("render")
    path = tmp_path / "out" / name
    whole = path.read_bytes()
    path.write_bytes(whole[:-9])
    assert cardgate("check", "out").code == 3
    path.unlink()
    assert cardgate("check", "out").code == 3
    path.symlink_to(write("elsewhere", whole))
    assert cardgate("check", "out").code == 3


def test_check_trusts_no_stored_verdict(cardgate, write, tmp_path):
    write("cards/a.html", page(""))
    cardgate("render")
    report = tmp_path / "out/report.json"
    report.write_text(report.read_text().replace('"fail"', '"pass"'))
    assert (cardgate("check", "out").code, cardgate("render").code) == (1, 1)


def test_no_cards_is_unverified(cardgate, tmp_path):
    (tmp_path / "empty").mkdir()
    assert (cardgate("check", "empty").code, cardgate("render").code, cardgate("check").code) == (3, 3, 3)


def test_shards_share_out_whole_posts_and_are_checked_together(cardgate, write):
    for number in range(9):
        write(f"cards/{number}.html", page(TITLE))
    shares = [set(cardgate("render", "--shard", f"{n}/3", "--out", n, "--format", "json").cards) for n in (1, 2, 3)]
    assert sum(map(len, shares)) == len(set.union(*shares)) == 9
    assert len(cardgate("check", 1, 2, 3, "--format", "json").cards) == 9
    assert "Shard 3/3 is missing" in cardgate("check", 1, 2).stdout
    assert cardgate("render", "--shard", "0/3").code == 2


def test_the_starter_passes_and_its_images_do_not_depend_on_jobs(cardgate, write):
    assert cardgate("init").code == 0
    write("cardgate.toml", "cache.megabytes = 0")
    one, many = (cardgate("render", "--jobs", jobs, "--out", jobs, "--format", "json") for jobs in (1, 4))
    assert (one.code, one.stdout) == (0, many.stdout)
    assert cardgate("render", "--quiet", "--out", 1).stdout == ""


def test_init_overwrites_nothing(cardgate, write):
    mine = write("templates/carousel.html", "mine")
    assert (cardgate("init").code, mine.read_text()) == (0, "mine")


@pytest.mark.parametrize("form", ["png", "jpeg", "webp"])
def test_the_report_holds_the_digest_of_the_delivered_file(cardgate, write, tmp_path, form):
    write("cardgate.toml", f'format = "{form}"')
    write("cards/a.html", page(TITLE, "body{background:transparent}"))
    card = cardgate("render", "--format", "json").report["cards"][0]
    path = tmp_path / "out" / card["image"]
    assert (card["verdict"], card["sha256"]) == ("pass", hashlib.sha256(path.read_bytes()).hexdigest())
    assert (Image.open(path).format.lower(), min(Image.open(path).getpixel((5, 5))) > 250) == (form, True)


def test_a_linkedin_carousel_is_also_one_pdf(cardgate, write, tmp_path):
    write(
        "cards/a.yaml",
        "template: carousel\nsize: linkedin\nframe: {state: A, badge: B, footer: C}\nslides: [{title: One}, {title: Two}]",
    )
    report = cardgate("render", "--format", "json").report
    [document] = report["documents"]
    path = tmp_path / "out" / document["file"]["path"]
    pages = [page.images[0].image.convert("RGB").tobytes() for page in PdfReader(path).pages]
    assert pages == [Image.open(tmp_path / "out" / card["image"]).convert("RGB").tobytes() for card in report["cards"]]
    path.write_bytes(b"%PDF")
    assert cardgate("check").code == 3


def test_one_bad_post_does_not_stop_the_others(cardgate, write):
    write("cards/a.yaml", "template: [")
    write("cards/b.html", page(TITLE))
    run = cardgate("render", "--format", "json")
    assert (run.code, [card["verdict"] for card in run.report["cards"]]) == (1, ["fail", "pass"])


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("[gate]\nmargins = 3", "Did you mean `margin`"),
        ("deadline = \n", "line 1"),
        ('[templates.a]\nallow = [{check = "truncate", selector = "p"}]', "truncated"),
        ('[templates.a]\nallow = [{check = "truncated", selector = "*"}]', "selector"),
    ],
)
def test_a_bad_config_is_exit_2_with_the_place_and_the_cure(cardgate, write, config, words):
    write("cardgate.toml", config)
    write("cards/a.html", page(TITLE))
    run = cardgate("render")
    assert (run.code, "cardgate.toml" in run.stderr, words in run.stderr) == (2, True, True)


def test_help_imports_nothing_heavy():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "cardgate", "--help"], capture_output=True, text=True, check=True
    )
    assert not {line.split("|")[-1].strip() for line in imports.stderr.splitlines()} & {
        "numpy",
        "PIL",
        "mycdp",
        "jinja2",
    }


@pytest.mark.parametrize(("quota", "cores"), [("50000 100000", 1), ("max 100000", None)])
def test_a_containers_quota_limits_the_cores(write, tmp_path, quota, cores):
    write("cpu.max", quota)
    assert available_cores(tmp_path) == (cores or available_cores(tmp_path / "none")) <= os.cpu_count()


def test_the_python_api_gives_the_commands_results_inside_an_event_loop(cardgate, write, tmp_path):
    write("cards/a.html", page(TITLE))

    async def inside_a_loop():
        return api.render(project=tmp_path, out=tmp_path / "mine"), api.check(tmp_path / "mine", project=tmp_path)

    rendered, checked = asyncio.run(inside_a_loop())
    assert rendered == checked
    assert json.loads(msgspec.json.encode(rendered)) == cardgate("render", "--format", "json").report
    assert api.render_html(page(""), out=tmp_path / "html", project=tmp_path).verdict == "fail"
