"""Finds stacked copies of a line: the same words printed again almost in place, as a shadow or a glitch."""

from collections import defaultdict

import numpy as np

from cardgate.measure.glyphs import Glyphs

_NEAR = 0.25  # em between a glyph and its twin
_MOSTLY = 0.8  # of a run's glyphs
_AT_ONCE = 256  # glyphs are compared with those at their level, so that the work grows with the card


def find_copies(glyphs: Glyphs) -> dict[int, set[int]]:
    """For each run that is stacked with others, those runs."""
    # Lines that meet are given different stencil channels, so most cards have nothing to look at.
    meeting = np.flatnonzero(glyphs.channel > 0)
    if not len(meeting):
        return {}
    by_character: dict[str, list[int]] = defaultdict(list)
    for index, text in enumerate(glyphs.text):
        by_character[text[0].upper()].append(index)
    centres = (glyphs.box[:, :2] + glyphs.box[:, 2:]) / 2
    twinned = np.zeros(glyphs.count, bool)
    partners: dict[int, set[int]] = defaultdict(set)
    for same in (np.array(each) for each in by_character.values() if len(each) > 1):
        same = same[np.argsort(centres[same, 1], kind="stable")]
        lower = same[glyphs.channel[same] > 0]
        for start in range(0, len(lower), _AT_ONCE):
            own = lower[start : start + _AT_ONCE]
            reach = _NEAR * glyphs.em[own].max()
            level = same[slice(*np.searchsorted(centres[same, 1], centres[own[[0, -1]], 1] + (-reach, reach)))]
            near = np.abs(centres[own, None] - centres[level]).max(axis=2) < _NEAR * glyphs.em[own, None]
            for row, column in np.argwhere(near & (glyphs.run[own, None] != glyphs.run[level])).tolist():
                twinned[[own[row], level[column]]] = True
                one, other = int(glyphs.run[own[row]]), int(glyphs.run[level[column]])
                partners[one].add(other)
                partners[other].add(one)
    return {run: others for run, others in partners.items() if twinned[glyphs.of_run(run)].mean() >= _MOSTLY}
