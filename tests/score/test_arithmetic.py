"""Worked examples. Every expected number can be checked by hand."""

import pytest
from msgspec.structs import asdict, replace

from cardgate.config.score import Scoring, Weights
from cardgate.model.errors import UnverifiedError
from cardgate.model.results import CardResult
from cardgate.score.arithmetic import level, rank, score_card
from cardgate.score.document import sealed
from cardgate.score.lettering import count_words
from cardgate.score.loop import Round
from cardgate.score.measurements import MEASUREMENTS
from cardgate.score.readings import Absent, Measured
from cardgate.score.settings import effective, tools
from cardgate.score.table import CRITERIA


def scored(verdict="pass", config=None, attempted=(), template="quote", **values):
    readings = dict.fromkeys(MEASUREMENTS, Absent("none"))
    readings |= {
        name: value if isinstance(value, Absent | Measured) else Measured(value, f"{value}")
        for name, value in values.items()
    }
    result = CardResult("a/1@1x1", "a.yaml", None, verdict, (), (), "a")
    return score_card(result, template, readings, effective(config or Scoring()), attempted)[0]


def test_every_dimension_has_criteria_that_would_be_accepted_as_custom_ones():
    assert {criterion.dimension for criterion in CRITERIA.values()} == set(asdict(Weights()))
    copies = {f"my-{name}": criterion for name, criterion in CRITERIA.items()}
    assert len(effective(Scoring(criteria=copies)).criteria) == 2 * len(CRITERIA)


def test_a_value_on_a_limit_reaches_it_and_none_falls_between():
    ratios = (1, 1.99, 2, 2.99, 3, 3.75, 4.49, 4.5, 21)
    assert [level(CRITERIA["contrast"], ratio) for ratio in ratios] == [0, 0, 1, 1, 2, 3, 3, 4, 4]
    words = (0, 40, 40.5, 60, 61, 80, 120, 121)
    assert [level(CRITERIA["word-count"], count) for count in words] == [4, 4, 3, 3, 2, 2, 1, 0]


def test_the_composite_is_the_weighted_mean_of_the_dimensions_that_were_scored():
    card = scored(contrast=3.2, alt_words=6, margin=5, words=100, stray_colours=Absent("bad palette", "unavailable"))
    assert {each.name: each.score for each in card.dimensions if each.score is not None} == {
        "accessibility": 62.5,  # (2 + 3) / 2 * 25
        "layout": 100,
        "content": 25,
    }
    assert (card.composite, card.coverage) == (64.77, 0.33)  # (15 * 62.5 + 10 * 100 + 8 * 25) / 33
    assert [(issue.criterion, issue.severity, issue.priority) for issue in card.top_issues] == [
        ("contrast", 2, 30),
        ("word-count", 3, 24),
        ("alt-text", 1, 15),
    ]
    statuses = {mark.criterion: mark.status for mark in card.criteria}
    assert (statuses["palette"], statuses["likeness"]) == ("unavailable", "not_applicable")


def test_nothing_to_measure_earns_nothing():
    card = scored()
    assert (card.composite, card.coverage, card.ship_ready) == (None, 0, False)


def test_ready_needs_75_and_no_blocker_and_a_pass():
    assert (scored(margin=3).composite, scored(margin=3).ship_ready) == (75, True)
    assert not scored(margin=3, imbalance=50).ship_ready
    assert not scored("fail", margin=9).ship_ready
    assert not scored("unverified", margin=9).ship_ready
    noisy = {"margin": 9, "contrast": 9, "kilobytes": 9, "console_errors": 5}
    card = scored(**noisy)
    assert (card.composite, card.blockers, card.ship_ready) == (82.22, ("console-errors",), False)  # 3700 / 45
    assert scored(config=Scoring(blocking={"console-errors": False}), **noisy).ship_ready


def test_a_hash_outlives_the_number_but_not_the_place():
    def fix_hash(value, element="p", template="quote"):
        reading = Measured(value, f"{value}:1", element, box=(0, 0, int(value), 9))
        return scored(template=template, contrast=reading).top_issues[0].fix_hash

    assert fix_hash(1.5) == fix_hash(4)
    assert len({fix_hash(3), fix_hash(3, element="h1"), fix_hash(3, template="event")}) == 3


def test_ten_issues_are_listed_and_an_attempted_one_makes_room():
    worst = {each.measurement: 2 * each.limits[0] - each.limits[1] for each in CRITERIA.values()}
    first = scored(**worst).top_issues
    second = scored(attempted=[first[0].fix_hash], **worst).top_issues
    assert len(first) == len(second) == 10
    assert second[:9] == first[1:]


def test_cards_that_need_one_fix_share_an_issue():
    [issue] = rank([*scored(contrast=4).top_issues, *scored(contrast=2).top_issues])
    assert (issue.cards, issue.severity) == (2, 3)


@pytest.mark.parametrize(
    ("this", "delta", "stop"),
    [
        (Round(), None, None),
        (Round(2, 61.1), 3, None),  # 64.1 - 61.1 is a hair under 3 in binary
        (Round(2, 61.11), 2.99, "no_progress"),
        (Round(2, 70), -5.9, "no_progress"),
        (Round(5, 0), 64.1, None),
        (Round(6, 0), 64.1, "iteration_cap"),
        (Round(6, 0, allow_overrun=True), 64.1, None),
    ],
)
def test_when_a_loop_stops(this, delta, stop):
    loop = this.outcome(64.1, 5, fixes_left=True)
    assert (loop.delta, loop.stop, loop.no_progress) == (delta, stop, stop == "no_progress")


@pytest.mark.parametrize(("pin", "drift"), [("156", False), ("156.0.1", False), ("15", True), ("0.1", True)])
def test_a_pin_holds_whole_leading_parts(pin, drift):
    assert tools({"browser": pin}, ["Chrome/156.0.1"])[-1].drift is drift


def test_words_are_counted_in_scripts_without_spaces():
    assert [count_words(text) for text in ("Two words — ·", "今日は晴れです", "")] == [2, 4, 0]


def test_a_document_that_is_out_of_range_is_never_returned():
    with pytest.raises(UnverifiedError, match="composite"):
        sealed(replace(scored(margin=3), composite=101))
