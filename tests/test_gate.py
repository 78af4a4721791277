"""A check that cannot fail cannot pass a card either."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from sample_cards import TITLE, page

from cardgate import gate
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


@pytest.mark.parametrize(
    ("check", "file", "sound", "blinded", "fault"),
    [
        ("glyphs", "page/fonts.js", "> 400", "> 4e9", "<p>&#xF0A5C;</p>"),
        (
            "script",
            "page/watch.js",
            "activity.errors.push({ message: event",
            "void ({ message: event",
            "<script>throw 1</script>",
        ),
        ("assets", "faults.py", "sorted(failed.items())", "[]", "<img src=gone.png width=9 height=9>"),
    ],
)
def test_a_check_that_misses_the_canarys_fault_passes_nothing(
    cardgate, write, tmp_path, check, file, sound, blinded, fault
):
    # Commands run in the folder of this copy, and so import it.
    shutil.copytree(Path(gate.__file__).parent, tmp_path / "cardgate")
    source = tmp_path / "cardgate/capture" / file
    assert sound in source.read_text()
    source.write_text(source.read_text().replace(sound, blinded))
    write("cards/a.html", page(TITLE + fault))
    for command in ("render", "check"):
        [card] = cardgate(command, "--format", "json").report["cards"]
        assert [(each["check"], each["outcome"]) for each in card["results"] if each["outcome"] != "pass"] == [
            (check, "unverified")
        ]


def test_raising_min_contrast_raises_it_for_labels_too(cardgate, write):
    write("cards/a.html", page(TITLE + "<p style='color:#aaa;font-size:20px'>@example</p>"))
    write("cardgate.toml", "gate.min_contrast = 3")
    assert cardgate("render").code == 1
