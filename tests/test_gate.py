"""A check that cannot fail cannot pass a card either."""

from dataclasses import replace

import pytest
from sample_cards import TITLE, page

from cardgate.checks import order
from cardgate.checks.check import Reading, Undecided
from cardgate.checks.registry import CHECKS
from cardgate.checks.specimen import specimen
from cardgate.gate import run_check, worst
from cardgate.measure.geometry import find_bands
from cardgate.model.evidence import Item
from cardgate.model.settings import Limits


@pytest.mark.parametrize(
    ("setting", "check"),
    [
        ("margin = 0", "margins"),
        ("min_contrast = 1", "contrast"),
        ("max_overlap = 1", "overlap"),
        ("max_clipped = 1", "clipped"),
        ("max_covered = 1", "covered"),
        ("max_spill = 500", "spill"),
        ("max_footer_drift = 1", "footer-match"),
    ],
)
def test_a_threshold_too_loose_to_fail_makes_the_card_unverified(cardgate, write, setting, check):
    write("cards/a.html", page(TITLE + "<footer>555-0100</footer>"))
    write("cardgate.toml", f"[templates.a.gate]\n{setting}\n")
    run = cardgate("render", "--format", "json")
    assert run.code == 3
    assert check in [each["check"] for each in run.report["cards"][0]["results"] if each["outcome"] == "unverified"]


def test_the_specimen_itself_is_flawless():
    trials = [run_check(check, specimen(Limits())) for check in CHECKS if check.scope == "card"]
    assert {trial[0].outcome for trial in trials if trial} == {"pass"}


def close_items():
    """Two items 24 px apart."""
    subject = specimen(Limits(), last_at=(80, 114))
    runs = [
        type(run)(**{**{name: getattr(run, name) for name in run.__struct_fields__}, "items": [index]})
        for index, run in enumerate(subject.survey.runs)
    ]
    return subject.spoiled(
        runs=runs, items=[Item(0, 1, "li", (80, 60, 160, 90)), Item(0, 2, "li", (80, 114, 160, 144))]
    )


def test_items_that_merge_into_one_band_are_still_read_in_order():
    subject = close_items()
    assert len(find_bands(subject.visibility.ink, 30)) == 1
    result, _ = run_check(order.CHECK, subject)
    assert (result.outcome, result.control) == ("pass", "fail")


def test_an_order_with_no_items_found_fails():
    subject = close_items()
    result, findings = run_check(order.CHECK, subject.spoiled(subject.image * 0 + 255))
    assert result.outcome == "fail"
    assert "0 of the 2" in findings[0].message


@pytest.mark.parametrize("answer", [None, Undecided("no idea"), Reading(0, "at most", 0, "items")])
def test_an_empty_undecided_or_passing_control_unverifies_the_result(answer):
    subject = close_items()
    blind = replace(order.CHECK, measure=lambda given: order.measure(given) if given is subject else answer)
    result, _ = run_check(blind, subject)
    assert (result.outcome, result.measurement) == ("unverified", None)


def test_nothing_is_never_a_pass():
    assert [worst(each) for each in ([], ["pass"], ["pass", "unverified"], ["unverified", "fail"])] == [
        "unverified",
        "pass",
        "unverified",
        "fail",
    ]
