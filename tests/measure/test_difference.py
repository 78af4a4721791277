import io

import numpy as np
import pytest
from baseline_support import Site, result
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from cardgate.measure.difference import ComparisonRule, Region, allowed, bounds, compare, picture, regions, spoiled

EXACT, PERCEPTUAL = ComparisonRule(), ComparisonRule(perceptual=True)


def grid(*rows):
    levels = {".": 255, "-": 170, "+": 90, "#": 0}
    return np.array([[[levels[cell]] * 3 for cell in row] for row in rows], np.uint8)


def test_one_level_of_one_pixel_in_4k():
    expected = np.zeros((2160, 3840, 3), np.uint8)
    actual = expected.copy()
    actual[2159, 3839, 2] = 1
    difference = compare(expected, actual, EXACT)
    assert (difference.count, difference.largest, allowed(EXACT, 3840 * 2160)) == (1, 1, 0)
    assert bounds(difference.changed) == (3839, 2159, 3840, 2160)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 999), st.integers(1, 150), st.integers(1, 60), st.integers(0, 254), st.sampled_from([3, 4]))
def test_it_agrees_with_the_definition(seed, height, width, tolerance, channels):
    random = np.random.default_rng(seed)
    expected, noise = random.integers(0, 256, (2, height, width, 4), np.uint8)
    expected[..., 3] |= 255 * (channels == 3)
    actual = np.where(random.random((height, width, 1)) < 0.02, noise, expected)
    gap = np.abs(expected.astype(int) - actual).max(axis=2)
    gap[:9, 2:7] = 0
    difference = compare(expected[..., :channels], actual, ComparisonRule(tolerance), [(2, -5, 7, 9)])
    assert np.array_equal(difference.changed, gap > tolerance)
    assert difference.largest == gap[gap > tolerance].max(initial=0)
    if difference.count:
        assert sum(region.count for region in regions(difference.changed, 999)) == difference.count


@pytest.mark.parametrize(("ratio", "pixels", "budget"), [(0.29, 100, 29), (0.001, 1999, 1), (1e-7, 8_294_400, 0)])
def test_a_ratio_allows_its_floor(ratio, pixels, budget):
    assert allowed(ComparisonRule(max_ratio=ratio), pixels) == budget


def test_regions_come_worst_first_with_tight_boxes():
    changed = np.zeros((300, 400), bool)
    changed[10:12, 10:13] = changed[200:220, 100:150] = changed[222, 151] = changed[100, 390] = True
    assert regions(changed, 2) == [Region((100, 200, 152, 223), 1001), Region((10, 10, 13, 12), 6)]


@pytest.mark.parametrize(
    ("before", "after", "count"),
    [("..-##..", "..+##..", 0), ("..###..", ".-##+..", 0), ("..###..", "...###.", 6), (".......", "...-...", 3)],
)
def test_perceptual_forgives_only_soft_edges(before, after, count):
    assert compare(grid(*[before] * 3), grid(*[after] * 3), PERCEPTUAL).count == count


def test_perceptual_forgives_real_text_smoothing_but_not_a_digit(tmp_path, cardgate, write):
    site = Site(tmp_path, cardgate, write)
    write("cardgate.toml", "[comparison]\nperceptual = true")
    site.restyle("<h1>", '<h1 style="transform: translate(0px) rotate(0.001deg)">')
    site.render()
    site.approve()
    site.restyle("translate(0px)", "translate(0.3px)")
    assert site.render().code == 0
    write("cardgate.toml", "")
    assert result(site.check(), "baseline")["measurement"] > 100
    write("cardgate.toml", "[comparison]\nperceptual = true")
    site.edit("cards/launch.yaml", "0100", "0108")
    assert site.render().code == 1


@pytest.mark.parametrize(
    "rule", [EXACT, ComparisonRule(254), ComparisonRule(max_pixels=9), ComparisonRule(max_ratio=0.5)]
)
def test_the_control_is_one_pixel_over_budget(rule):
    image, masks = grid(*["..-+##...."] * 10), [(0, 0, 10, 2)]
    assert compare(image, spoiled(image, rule, masks), rule, masks).count == allowed(rule, 100) + 1


def test_the_picture_marks_changes_and_what_a_smaller_baseline_lacks():
    drawn = Image.open(io.BytesIO(picture(grid("..", ".."), grid("#..", "..."), EXACT, [])))
    assert (np.asarray(drawn.convert("RGB")) == (255, 0, 64)).all(axis=2).tolist() == [[1, 0, 1], [0, 0, 1]]
