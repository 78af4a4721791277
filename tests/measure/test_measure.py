import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardgate.measure.geometry import find_bands
from cardgate.measure.leftovers import Setting, find_leftovers
from cardgate.measure.order import readings
from cardgate.measure.pixels import brightness, contrast, distance

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
colors = st.tuples(*[st.integers(0, 255)] * 3)


@quick
@given(colors, colors)
def test_distance_is_the_largest_channel_difference(a, b):
    assert distance(np.uint8(a), np.uint8(b)) == max(abs(x - y) for x, y in zip(a, b, strict=True))


def test_contrast_is_wcags():
    white, black, grey = brightness(np.uint8([[255] * 3, [0] * 3, [118] * 3]))
    assert (contrast(white, black), contrast(grey, white)) == pytest.approx((21, 4.54), abs=0.01)


@pytest.mark.parametrize(("gap", "bands"), [(29, 1), (30, 2)])
def test_ink_closer_than_the_gap_is_one_band(gap, bands):
    assert len(find_bands(np.array([[0, 0, 9, 10], [0, 10 + gap, 9, 60]]), 30)) == bands


def boxes_of(drawing):
    cells = {}
    for y, row in enumerate(drawing.split()):
        for x, mark in enumerate(row):
            cells.setdefault(mark, []).append((x * 10, y * 10))
    cells.pop(".", None)
    return [(*min(cells[mark]), max(cells[mark])[0] + 8, max(cells[mark])[1] + 8) for mark in sorted(cells)]


@pytest.mark.parametrize(
    ("drawing", "right_to_left", "readable"),
    [
        ("123", False, True),
        ("321", False, False),
        ("321", True, True),
        ("12 34", False, True),
        ("13 24", False, True),
        ("12 43", False, False),
        ("112 113 455", False, True),
        ("1.3. .2.4", False, True),
        ("1. .2 3. .4", False, True),
        ("1. .3 2. .4", False, False),
    ],
)
def test_reading_order(drawing, right_to_left, readable):
    boxes = boxes_of(drawing)
    assert (list(range(len(boxes))) in readings(boxes, right_to_left=right_to_left)) is readable


def leftovers(text, label=""):
    return [text[each.start : each.end] for each in find_leftovers(text, Setting(label))]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "undefined",
            "By undefined",
            "$undefined",
            "Page 1 of undefined",
            "With None",
            "Guest: None",
            "None min read",
        ),
        *("**bold**", "an *aside* here", "## Heading", "[this](https://example.com)", "```json", '<span class="x">'),
        *("NaN%", "null", "#N/A", "{{ title }}", "${name}", "[object Object]", "Invalid Date", "Lorem ipsum dolor"),
        *(
            "itâ€™s",
            "cafÃ©",
            "Â£5",
            "Ïðèâåò, ìèð",
            "ÐŸÑ€Ð¸",
            "a \ufffd b",
            "Q&amp;A",
            "it&#39;s",
            "one<br>two",
            "5.51199E+12",
        ),
    ],
)
def test_leftovers_are_found(text):
    assert leftovers(text)


@pytest.mark.parametrize(
    "text",
    [
        *("None of us knew", "Second to None", "Allergens: None", "Undefined Behaviour", "The value is undefined"),
        *(
            'Why "undefined" shows up',
            "N/A",
            "none",
            "Nan bakes",
            "SÃO PAULO",
            "CÂMARA",
            "CAFÉ…",
            "Q&A",
            "List<String>",
        ),
        *("Von null auf 100", "5 * 3 * 2", "*Terms apply", "snake_case_name", "#1 of many", "f**k", "Card **** 1234"),
        *("50% off", "Nonesuch", "annulled", "IRMÃ” disse"),
    ],
)
def test_honest_prose_is_left_alone(text):
    assert leftovers(text) == []
