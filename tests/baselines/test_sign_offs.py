import os

import pytest
from baseline_support import CARD, Site, deck, findings, result

from cardgate.store.files import sha256

SIGN = (CARD, "--reason", "Seen on a phone", "--by", "Ada")


@pytest.fixture
def site(tmp_path, cardgate, write):
    site = Site(tmp_path, cardgate, write)
    site.write("cards/launch.yaml", deck(post="baseline: true"))
    assert site.render().code == 3
    return site


def test_it_clears_an_unverified_card_until_the_pixels_change(site):
    site.approve(*SIGN)
    run = site.render()
    card = run.cards[CARD]
    assert run.code == 0
    assert card["sign_off"] == {"sha256": card["sha256"], "reason": "Seen on a phone", "by": "Ada"}
    assert result(run, "baseline")["outcome"] == "unverified"
    assert "signed off by Ada: Seen on a phone" in site.run("check").stdout
    assert site.check("out/report.json").code == 0

    site.write("cards/launch.yaml", deck("Hullo", post="baseline: true"))
    run = site.render()
    assert (run.code, run.cards[CARD]["sign_off"]) == (3, None)
    assert "void" in findings(run, "sign-off")[0]["message"]


def test_a_signed_card_publishes(site):
    assert site.run("publish").code == 3
    site.approve(*SIGN)
    assert site.run("publish").code == 0
    assert list(site.root.glob("published/launch/*.png"))


def test_it_clears_a_card_whose_stencil_proves_nothing(site):
    survey = "evidence/launch/01-400x300.survey.json"
    site.edit_json(f"out/{survey}", lambda seen: seen["survey"].update(stencil_moved=True))
    digest = sha256((site.root / "out" / survey).read_bytes())
    site.edit_json(
        "out/manifest.json", lambda m: m["posts"][0]["entries"][0]["capture"]["survey"].update(sha256=digest)
    )
    assert "moved" in result(site.check(), "evidence")["reason"]
    site.approve(*SIGN)
    assert site.check().code == 0


def test_it_never_clears_a_failure(site):
    site.approve(*SIGN)
    site.write("cardgate.toml", '[brand.colors]\nprimary = "#00aa00"')
    run = site.render()
    assert (run.code, run.cards[CARD]["sign_off"]) == (1, None)
    refusal = site.run("approve", *SIGN, "--confirm")
    assert refusal.code == 1
    assert "A failed card cannot be signed off" in refusal.stdout


@pytest.mark.parametrize("file", ["images/launch/01-400x300.png", "evidence/launch/01-400x300.survey.json"])
def test_it_never_clears_altered_evidence(site, file):
    site.approve(*SIGN)
    site.write(f"out/{file}", (site.root / "out" / file).read_bytes() + b" ")
    assert site.check().code == 3
    assert site.run("approve", *SIGN, "--confirm").code == 3


def test_it_never_clears_a_card_with_no_image(site):
    site.approve(*SIGN)
    site.write("cardgate.toml", f'browser = "{os.devnull}/none"')
    assert site.render().code == 3
    assert site.run("approve", *SIGN, "--confirm").code == 3


def test_it_needs_a_reason_and_something_to_clear(site):
    assert site.run("approve", CARD, "--reason", " ", "--confirm").code == 2
    site.write("cards/launch.yaml", deck())
    site.render()
    assert site.run("approve", *SIGN, "--confirm").code == 2
    assert not (site.root / "baselines").exists()
