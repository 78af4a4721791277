"""Every check fails its broken card, for the right reason, and awkward good cards pass."""

import pytest
from command import run_cardgate
from sample_cards import ASSETS, BROKEN, GOOD

from cardgate.checks.registry import CHECKS

# These need data, siblings or a config, so their broken cards are in other test files.
ELSEWHERE = {"steps", "frame-text", "footer-match", "platform", "baseline", "approved-footer", "reference", "brand"}

pytestmark = pytest.mark.xdist_group("checks")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("checks")
    (root / "cards/assets").mkdir(parents=True)
    for name, data in ASSETS.items():
        (root / "cards/assets" / name).write_bytes(data)
    for name, html in ({name: card for name, (_, _, card) in BROKEN.items()} | GOOD).items():
        (root / f"cards/{name}.html").write_text(html)
    return root


@pytest.fixture(scope="module")
def rendered(folder):
    return run_cardgate("render", "cards", "--format", "json", cwd=folder)


@pytest.fixture(scope="module")
def cards(rendered):
    return {card["post"]: card for card in rendered.report["cards"]}


def findings(card, priority):
    symptoms = [each for finding in card["findings"] for each in (*finding["consequences"], finding)]
    return {each["check"]: each for each in reversed(symptoms) if each["priority"] in priority}


def test_every_check_has_a_broken_card():
    assert {check.id for check in CHECKS} - ELSEWHERE == {check for check, _, _ in BROKEN.values()}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_card_fails_for_its_own_reason(cards, name):
    check, words, _ = BROKEN[name]
    card = cards[name]
    assert card["verdict"] == "fail"
    assert next(each["outcome"] for each in card["results"] if each["check"] == check) == "fail"
    assert words in findings(card, ("P1", "P2"))[check]["message"]


@pytest.mark.parametrize("name", GOOD)
def test_a_good_card_passes_with_every_control_failing(cards, name):
    assert findings(cards[name], ("P1", "P2")) == {}
    assert cards[name]["verdict"] == "pass"
    assert {each["control"] for each in cards[name]["results"]} == {"fail"}


def test_a_finding_boxes_the_words_that_it_names(cards):
    finding = findings(cards["part-of-a-line"], ("P2",))["contrast"]
    left, top, right, bottom = finding["box"]
    assert finding["text"] == "mornings"
    assert 360 < left < 400 < right < 470 and 40 < top < bottom < 105


def test_advice_never_holds_a_card_back(cards):
    assert set(findings(cards["soft-caption"], ("P3",))) == {"contrast", "small-text", "font"}
    assert "shrunk from 48" in findings(cards["shrunk"], ("P3",))["fit"]["message"]
    assert cards["dark"]["findings"] == []


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("slightly-stretched", "picture"),
        ("borrowed-letter", "typeface"),
        ("plain-emoji", "emoji"),
        ("vertical", "language"),
    ],
)
def test_advice_is_given_where_it_is_due(cards, name, advice):
    assert [post for post in (name, "arabic", "emoji") if advice in findings(cards[post], ("P3",))] == [name]


def test_pale_text_is_not_called_blank(cards):
    assert set(findings(cards["pale-title"], ("P1", "P2"))) == {"contrast"}


def test_the_report_lists_an_allowance(cards):
    assert cards["allowed-clamp"]["allowances"] == [{"check": "truncated", "selector": "p", "declared": "markup"}]


def test_check_measures_again_and_agrees(folder, rendered):
    again = run_cardgate("check", "out", "--format", "json", cwd=folder)
    assert (again.code, again.stdout) == (1, rendered.stdout)
