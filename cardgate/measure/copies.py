"""Finds stacked copies of a line: the same words printed again almost in place, as a shadow or a glitch."""

from collections import defaultdict

import numpy as np

from cardgate.measure.glyphs import Glyphs
from cardgate.measure.masks import each_in_range

_NEAR = 0.25  # em between a glyph and its twin
_MOSTLY = 0.8  # of a run's glyphs
_AT_ONCE = 256  # glyphs, which bounds the memory that their pairs take
_APART = 1 << 34  # more than lies between any two heights


def find_copies(glyphs: Glyphs) -> dict[int, set[int]]:
    """For each run that is stacked with others, those runs."""
    # Lines that meet are given different stencil channels, so most cards have nothing to look at.
    if not glyphs.channel.any():
        return {}
    numbers: dict[str, int] = {}
    character = np.array([numbers.setdefault(text[0].upper(), len(numbers)) for text in glyphs.text])
    centres, reach = (glyphs.box[:, :2] + glyphs.box[:, 2:]) / 2, _NEAR * glyphs.em
    # In order of character and then of height, a glyph's possible twins are its neighbours.
    rank = character * _APART + centres[:, 1]
    order = np.argsort(rank, kind="stable")
    meeting = order[glyphs.channel[order] > 0]
    starts, ends = np.searchsorted(rank[order], [rank[meeting] - reach[meeting], rank[meeting] + reach[meeting]])
    twinned = np.zeros(glyphs.count, bool)
    partners: dict[int, set[int]] = defaultdict(set)
    for at in range(0, len(meeting), _AT_ONCE):
        part = slice(at, at + _AT_ONCE)
        which, neighbour = each_in_range(starts[part], ends[part])
        one, other = meeting[part][which], order[neighbour]
        near = np.abs(centres[one] - centres[other]).max(axis=1) < reach[one]
        twins = near & (glyphs.run[one] != glyphs.run[other])
        twinned[one[twins]] = twinned[other[twins]] = True
        for first, second in zip(glyphs.run[one[twins]].tolist(), glyphs.run[other[twins]].tolist(), strict=True):
            partners[first].add(second)
            partners[second].add(first)
    return {run: others for run, others in partners.items() if twinned[glyphs.of_run(run)].mean() >= _MOSTLY}
