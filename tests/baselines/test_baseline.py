import io
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from baseline_support import CARD, Site, deck, findings, result
from PIL import Image

SIDECAR, IMAGE = (f"baselines/cards/launch/01-400x300.{suffix}" for suffix in ("json", "png"))
RENDERED = "out/images/launch/01-400x300.png"


@pytest.fixture
def site(tmp_path, cardgate, write):
    return Site(tmp_path, cardgate, write)


@pytest.fixture
def approved(site):
    site.write("cards/launch.yaml", deck(post="baseline: true"))
    site.render()
    site.approve()
    return site


def test_a_missing_baseline_is_unverified_until_it_is_approved(site):
    site.write("cards/launch.yaml", deck(post="baseline: true"))
    run = site.render()
    assert run.code == 3
    assert f"cardgate approve {CARD} --confirm" in result(run, "baseline")["reason"]
    assert site.run("approve", CARD).code == 2
    assert not (site.root / "baselines").exists()

    site.approve()
    run = site.render()
    assert run.code == 0
    assert result(run, "baseline").items() >= {"outcome": "pass", "measurement": 0, "control": "fail"}.items()
    assert [file["path"] for file in run.cards[CARD]["standards"]] == [SIDECAR, IMAGE]
    assert (site.root / IMAGE).read_bytes() == (site.root / RENDERED).read_bytes()
    sidecar = json.loads((site.root / SIDECAR).read_text())
    assert sidecar["image"]["sha256"] == run.cards[CARD]["sha256"]
    assert (sidecar["cardgate_baseline"], sidecar["viewport"], sidecar["pixel_ratio"]) == (1, "400x300", 1)


def test_one_changed_colour_fails_baseline_and_brand_at_the_element(approved):
    site = approved
    site.write("cardgate.toml", '[brand.colors]\nprimary = "#1a56db"')
    assert site.render().code == 0
    site.restyle("background: #1a56db", "background: #db1a56")
    kept = site.snapshot("baselines")
    run = site.render()
    assert run.code == 1
    assert result(run, "baseline")["measurement"] == 800
    assert result(run, "baseline")["details"]["largest_difference"] == 0xDB - 0x1A
    [changed], [stray] = findings(run, "baseline"), findings(run, "brand")
    assert changed["element"] == stray["element"] == "div.bar"
    assert changed["box"] == stray["box"]
    assert "background-color #1a56db → #db1a56" in changed["message"]
    assert site.snapshot("baselines") == kept

    [pictures] = run.cards[CARD]["comparisons"]
    assert (site.root / "out" / pictures["expected"]).read_bytes() == (site.root / IMAGE).read_bytes()
    assert pictures["actual"] == run.cards[CARD]["image"]
    marks = np.asarray(Image.open(site.root / "out" / pictures["difference"]).convert("RGB"))
    assert (marks == (255, 0, 64)).all(axis=2).sum() == 800

    before = site.snapshot()
    assert site.check().stdout == (site.root / "out/report.json").read_text()
    assert site.snapshot() == before
    site.restyle("background: #db1a56", "background: #1a56db")
    assert site.render().code == 0
    assert not list((site.root / "out").glob("comparisons/*/*"))


def test_a_card_that_never_asked_for_a_baseline_is_held_to_one_once_approved(site):
    site.render()
    site.approve("launch")
    assert result(site.render(), "baseline")["outcome"] == "pass"
    site.write("cards/launch.yaml", deck("Hullo"))
    assert findings(site.render(), "baseline")[0]["element"] == "h1"


def test_budgets(approved):
    approved.restyle("background: #1a56db", "background: #1a56de")
    approved.render()
    rules = {"max_pixels = 799": 1, "max_pixels = 800": 0, "max_ratio = 0.00666": 1, "max_ratio = 0.00667": 0}
    rules |= {"tolerance = 2": 1, "tolerance = 3": 0, "perceptual = true": 0, "max_ratio = 1": 3}
    rules |= {"tolerance = 255": 2, "max_pixels = 1\nmax_ratio = 0.1": 2}
    for rule, code in rules.items():
        approved.write("cardgate.toml", f"[comparison]\n{rule}")
        assert approved.check().code == code, rule


def test_masks_apply_to_the_comparison_and_not_to_the_image(approved):
    site = approved
    site.write("cards/launch.yaml", deck(slide="stamp: Friday"))
    unmasked = site.render()
    assert '"Monday" → "Friday"' in findings(unmasked, "baseline")[0]["message"]
    site.write("cardgate.toml", '[comparison]\nmasks = [".stamp"]')
    masked = site.render()
    assert masked.code == 0
    assert masked.cards[CARD]["sha256"] == unmasked.cards[CARD]["sha256"]
    site.write("cardgate.toml", '[comparison]\nmasks = ["html", "footer", "body"]')
    site.restyle("body {", "html { height: 100% } body {")
    assert result(site.render(), "baseline")["outcome"] == "unverified"


def test_another_size_fails_and_another_pixel_ratio_is_unverified(approved):
    approved.write("cards/launch.yaml", deck(post="size: [400x320, 400x300@2x]"))
    run = approved.render()
    assert "approved at 400x300" in findings(run, "baseline", "launch/1@400x320")[0]["message"]
    assert [card["verdict"] for card in run.report["cards"]] == ["fail", "unverified"]
    assert "pixel_ratio (1 then, 2 now)" in result(run, "baseline", "launch/1@400x300@2x")["reason"]
    approved.approve("launch")
    assert approved.render().code == 0


def test_approving_one_size_says_nothing_of_the_others(site):
    site.write("cards/launch.yaml", deck(post="size: [400x300, 400x320]"))
    site.render()
    site.approve()
    run = site.render()
    assert run.code == 0
    assert result(run, "baseline", "launch/1@400x320") is None


def test_another_environment_is_unverified_before_any_comparison(approved):
    approved.restyle("background: #1a56db", "background: #db1a56")
    approved.edit_json(SIDECAR, lambda sidecar: sidecar["environment"].update(browser="Chrome/1", locale="fr-FR"))
    run = approved.render()
    assert run.code == 3
    verdict = result(run, "baseline")
    assert "browser (Chrome/1 then" in verdict["reason"] and "locale (fr-FR then" in verdict["reason"]
    assert "fonts" not in verdict["reason"] and "measurement" not in verdict


def _link(path):
    path.rename(path.with_name("real"))
    path.symlink_to("real")


DAMAGE = {
    "not the image that its sidecar describes": lambda site: site.write(IMAGE, png(np.zeros((300, 400, 3)))),
    "is the sidecar of other": lambda site: site.edit(SIDECAR, CARD, "other/1@400x300"),
    "is corrupt": lambda site: site.write(SIDECAR, "<<<<<<< HEAD"),
    "later cardgate": lambda site: site.edit(SIDECAR, '"cardgate_baseline": 1', '"cardgate_baseline": 2'),
    "no sidecar": lambda site: (site.root / SIDECAR).unlink(),
    "png is a link": lambda site: _link(site.root / IMAGE),
    "cards is a link": lambda site: _link(site.root / "baselines/cards"),
    "not a regular file": lambda site: ((site.root / IMAGE).unlink(), os.mkfifo(site.root / IMAGE)),
}


def test_a_damaged_baseline_is_unverified_even_after_a_cached_pass(approved, tmp_path_factory):
    site, sound = approved, tmp_path_factory.mktemp("sound")
    assert site.render().code == 0
    shutil.copytree(site.root / "baselines", sound, dirs_exist_ok=True)
    for words, damage in DAMAGE.items():
        damage(site)
        run = site.render()
        assert run.code == 3
        assert words in result(run, "baseline")["reason"]
        if "link" in words or "regular" in words:
            assert site.run("approve", CARD, "--confirm").code == 3
        shutil.rmtree(site.root / "baselines")
        shutil.copytree(sound, site.root / "baselines")


def test_approval_is_all_or_nothing_and_refuses_a_failing_card(site):
    site.write("cards/long.yaml", deck("Unbreakable" * 9))
    site.render()
    run = site.run("approve", "launch", "long", "--confirm", "--format", "json")
    assert run.code == 1
    assert [(card["verdict"], bool(card["reasons"])) for card in run.report["cards"]] == [("pass", 0), ("fail", 1)]
    for name in ("../launch", "/etc/passwd", "lanch"):
        assert site.run("approve", name, "--confirm").code == 2
    site.write(RENDERED, png(np.zeros((300, 400, 3))))
    assert site.run("approve", "launch", "--confirm").code == 3
    assert not (site.root / "baselines").exists()


KILLED_AT_RENAME = """
import os, sys
from cardgate.cli import main
left = int(sys.argv.pop(1))
def die(event, arguments):
    global left
    if event == "os.rename" and "baselines" in str(arguments[0]) and (left := left - 1) < 0:
        os._exit(9)
sys.addaudithook(die)
main()
"""


@pytest.fixture
def two_looks(approved):
    """`out` holds the approved look, and `new` another."""
    approved.restyle("background: #1a56db", "background: #db1a56")
    approved.run("render", "--out", "new")
    return approved


def test_an_approval_killed_at_any_step_leaves_one_whole_baseline(two_looks):
    site, states = two_looks, []
    for renames in range(3):
        command = [sys.executable, "-c", KILLED_AT_RENAME, str(renames), "approve", CARD, "--confirm", "--out", "new"]
        assert subprocess.run(command, cwd=site.root, check=False).returncode == 9
        states.append([card["verdict"] for card in site.check("out", "new").report["cards"]])
    assert states == [["pass", "fail"], ["pass", "fail"], ["fail", "pass"]]
    site.approve()
    assert site.check().code == 0
    assert not list(site.root.glob("baselines/cards/launch/.*.next"))


def test_approvals_at_once_leave_one_whole_baseline(two_looks):
    command = [sys.executable, "-m", "cardgate", "approve", CARD, "--confirm", "--out"]
    running = [subprocess.Popen([*command, out], cwd=two_looks.root) for out in ("out", "new") * 2]
    assert [process.wait(120) for process in running] == [0] * 4
    assert sorted(card["verdict"] for card in two_looks.check("out", "new").report["cards"]) == ["fail", "pass"]


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, "png")
    return file.getvalue()


def test_a_reference(site, tmp_path_factory):
    site.render()
    design = np.array(Image.open(site.root / RENDERED).convert("RGBA"))
    site.write("cards/launch.yaml", deck(slide="reference: assets/design.png"))
    assert "No such file" in result(site.render(), "reference")["reason"]
    site.write("cards/assets/design.png", png(design))
    assert result(site.render(), "reference").items() >= {"outcome": "pass", "control": "fail"}.items()

    design[299, 399, 3] = 254
    site.write("cards/assets/design.png", png(design))
    run = site.render()
    assert (run.code, findings(run, "reference")[0]["box"]) == (1, [399, 299, 400, 300])
    assert run.cards[CARD]["comparisons"][0]["check"] == "reference"

    site.write("cards/assets/design.png", png(design.repeat(2, 0).repeat(2, 1)))
    run = site.render()
    assert run.code == 3
    assert "is 800x600, and nothing is scaled" in result(run, "reference")["reason"]

    elsewhere = tmp_path_factory.mktemp("elsewhere")
    shutil.copy(site.root / RENDERED, elsewhere / "design.png")
    site.write("cards/launch.yaml", deck(slide=f"reference: {elsewhere}/design.png"))
    assert "is not a path inside" in result(site.render(), "reference")["reason"]
    (elsewhere / "launch.yaml").write_text(deck(slide="reference: design.png"))
    assert result(site.run("render", elsewhere, "--format", "json"), "reference")["outcome"] == "pass"
