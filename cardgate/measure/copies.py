"""Finds stacked copies of a line: the same words printed again almost in place, as a shadow or a glitch."""

from collections import defaultdict

import numpy as np

from cardgate.measure.glyphs import Glyphs

_NEAR = 0.25  # em between a glyph and its twin
_MOSTLY = 0.8  # of a run's glyphs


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
    for same in map(np.array, by_character.values()):
        own = same[glyphs.channel[same] > 0]
        if len(same) < 2 or not len(own):
            continue
        near = np.abs(centres[own, None] - centres[same]).max(axis=2) < _NEAR * glyphs.em[own, None]
        for row, column in np.argwhere(near & (glyphs.run[own, None] != glyphs.run[same])).tolist():
            twinned[[own[row], same[column]]] = True
            one, other = int(glyphs.run[own[row]]), int(glyphs.run[same[column]])
            partners[one].add(other)
            partners[other].add(one)
    return {run: others for run, others in partners.items() if twinned[glyphs.of_run(run)].mean() >= _MOSTLY}
