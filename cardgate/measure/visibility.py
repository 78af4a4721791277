"""What became of each glyph: the one measurement that the text checks share."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated

import numpy as np
from msgspec import Meta

from cardgate.measure.clipping import clipping
from cardgate.measure.copies import find_copies
from cardgate.measure.decoration import Appearance, find_decoration
from cardgate.measure.edges import read_edges
from cardgate.measure.geometry import bounds_by, clearances
from cardgate.measure.glyphs import Glyphs
from cardgate.measure.outline import Collision, Outline, Stencil
from cardgate.measure.pixels import Indexes, Mask, Numbers, Pixels
from cardgate.measure.roles import needed_contrast
from cardgate.model.evidence import Survey
from cardgate.model.settings import Limits, Share, Threshold

_Level = Annotated[int, Meta(ge=0, le=255)]

# These decide each glyph's fate, which several checks then report.
HALO_DISTANCE = Threshold("halo_distance", 25, _Level)  # a pixel nearer than this to its background is background
INK_DISTANCE = Threshold("ink_distance", 50, _Level)  # from here on it is content
MAX_CLIPPED = Threshold("max_clipped", 0.1, Share)  # of a glyph's outline
MAX_COVERED = Threshold("max_covered", 0.25, Share)
MAX_OVERLAP = Threshold("max_overlap", 0.008, Share)  # of the smaller glyph's em square
MIN_CONTRAST = Threshold("min_contrast", 2, Annotated[float, Meta(ge=1, le=21)])

_BOLD_ORNAMENT, _CLEAR_SHARE, _CLEAR_ALPHA = 3, 0.15, 0.9  # its contrast, along this much of its outline
_BINS_PER_DOUBLING = 48
_BINS = 212  # up to 21:1
_WEAKEST_SHARE = 0.4  # a glyph has the contrast that all but this share of its outline reaches
_STRUCK_SHARE = 0.75  # a line through it hides much of a glyph on purpose
_FEWEST_POINTS = 4
_SHAVED = 0.12  # em: a loss that takes this much off one end is a cut, not a line across
_SHAVED_WEIGHT = 2.5
_STILL_A_COMMA = 0.5  # punctuation survives the loss of its tail
_EMOJI_LOSS = 0.85  # an emoji may match its background along much of its edge


class Fate(IntEnum):
    """In lower case and with hyphens, each loss is the id of the check that reports it."""

    SHOWN = 0
    TRUNCATED = 1
    CLIPPED = 2
    OFF_FRAME = 3
    HIDDEN = 4
    OVERLAP = 5
    COVERED = 6
    CONTRAST = 7

    @property
    def check(self) -> str:
        return self.name.lower().replace("_", "-")


@dataclass(frozen=True)
class GlyphVisibility:
    """Arrays have one row for each glyph."""

    glyphs: Glyphs
    outline: Outline
    step: Pixels  # for each point of the outline: the ink distance across it, or 255 where none could be taken
    inked: Mask  # the stencil has ink for it
    ink: Indexes  # the box of that ink, or else its layout box
    clipped: Numbers  # the share of its outline that a clip or mask took
    clipper: Indexes  # which of the survey's shapes, or -1
    covered: Numbers
    contrast: Numbers
    needed_contrast: Numbers
    fate: Indexes
    content: Mask  # not decoration
    ghost: Mask  # decoration that is too faint to be in anything's way
    collisions: list[Collision]

    @property
    def shown(self) -> Mask:
        shown: Mask = self.content & self.inked & (self.fate == Fate.SHOWN)
        return shown


def measure_glyphs(
    image: Pixels, stencil_pixels: Pixels, survey: Survey, scale: int, limits: Limits
) -> GlyphVisibility:
    glyphs = Glyphs(survey, scale)
    stencil = Stencil(stencil_pixels, glyphs)
    outline = stencil.outline()
    copies = find_copies(glyphs)
    edges = read_edges(image, stencil, outline, glyphs, copies)
    count, owner = glyphs.count, outline.glyph
    inked = np.bincount(owner, minlength=count) > 0
    ink = np.where(inked[:, None], bounds_by(owner, outline.x, outline.y, count), glyphs.box)
    points = np.bincount(owner, edges.usable, count)

    def share(of: Mask) -> Numbers:
        return np.bincount(owner[of], minlength=count) / np.maximum(points, _FEWEST_POINTS)

    faint = edges.usable & (edges.contrast < limits[MIN_CONTRAST])
    gone = faint & (edges.distance < limits[INK_DISTANCE])
    blank = edges.usable & (edges.distance < limits[HALO_DISTANCE])
    clipped, clipper = clipping(survey, glyphs, outline, gone, inked, ink, np.maximum(points, _FEWEST_POINTS))
    under = glyphs.where(lambda run: run.under)
    covered = share(gone & edges.foreign | blank & under.take(owner))
    covered = np.where(_shaved(glyphs, outline, edges.usable & ~gone, covered, ink), _SHAVED_WEIGHT * covered, covered)
    covered = np.where(glyphs.emoji, share(blank) > _EMOJI_LOSS, np.minimum(covered, 1)) * (points >= _FEWEST_POINTS)
    covered[glyphs.where(lambda run: run.struck) & (covered < _STRUCK_SHARE)] = 0
    # A mask has no edge that the survey can give, so what is missing under one is put down to it.
    masked = glyphs.where(lambda run: run.masked) & (covered > limits[MAX_COVERED])
    clipped = np.where(masked, np.maximum(clipped, covered), clipped).round(3)
    covered = covered.round(3)
    # What is clipped away has no contrast to speak of.
    contrast = _contrast(glyphs, owner, edges.contrast, edges.usable, clipped)
    tail = ~glyphs.wordy & ~glyphs.in_number & (clipped < _STILL_A_COMMA) & (clipped > 0)
    clipped[tail] = covered[tail] = 0
    contrast[glyphs.separator], covered[glyphs.separator] = 21, 0
    needed = np.full(count, least := limits[MIN_CONTRAST], float)
    if least <= MIN_CONTRAST.default and (contrast < least).any():  # whoever raises it means it for all text
        needed = needed_contrast(glyphs, owner, edges, contrast < least, least)

    height, width = image.shape[:2]
    crossing = clearances(glyphs.box, width, height) < 0
    off_frame = (crossing & (~inked[:, None] | (clearances(ink, width, height) <= 1))).any(axis=1)
    truncating = np.array([bool(shape.truncates) for shape in survey.shapes] + [False])[clipper]
    losses = {
        Fate.TRUNCATED: (clipped > limits[MAX_CLIPPED]) & truncating,
        Fate.CLIPPED: clipped > limits[MAX_CLIPPED],
        Fate.OFF_FRAME: off_frame,
        Fate.HIDDEN: glyphs.where(lambda run: run.alpha < 0.01) | _inkless_runs(glyphs, inked),
        Fate.COVERED: covered > limits[MAX_COVERED],
        Fate.CONTRAST: contrast < needed,
    }
    fate = np.select(list(losses.values()), list(losses), Fate.SHOWN)
    cropped = (clipped > limits[MAX_CLIPPED]) | off_frame
    # A colour is chosen against the card, not against other text that has come to lie on it.
    alone = edges.usable & ~stencil.crowded(outline) if glyphs.channel.any() else None
    designed = contrast
    if alone is not None:
        apart = _contrast(glyphs, owner, edges.contrast, alone, clipped)
        designed = np.where(share(alone) > _CLEAR_SHARE, np.maximum(apart, contrast), contrast)
    appearance = Appearance(glyphs, ink, designed, fate == Fate.SHOWN, cropped, copies, (width, height))
    content = ~find_decoration(appearance, limits[MIN_CONTRAST])
    ghost = ~content
    if survey.contacts:  # what it has run into may have taken its contrast, so the clearest part of it speaks for it
        clear = (edges.usable if alone is None else alone) & (edges.contrast >= _BOLD_ORNAMENT)
        ghost &= (share(clear) < _CLEAR_SHARE) | glyphs.where(lambda run: run.hollow or run.alpha < _CLEAR_ALPHA)

    # Other text on top looks like a cover, or like a poor background. A sticker with words on it really is a cover.
    present = content & inked & ~glyphs.emoji & ((fate == Fate.SHOWN) | (fate > Fate.OVERLAP))
    collisions = stencil.collisions(present & ~(under & (fate == Fate.COVERED)))
    collisions = [each for each in collisions if not {glyphs.run[each.first], glyphs.run[each.second]} <= copies.keys()]
    for each in collisions:
        if each.share > limits[MAX_OVERLAP]:
            fate[[each.first, each.second]] = Fate.OVERLAP
    return GlyphVisibility(
        glyphs,
        outline,
        np.where(edges.usable, edges.distance, 255),
        inked,
        ink,
        clipped,
        clipper,
        covered,
        contrast,
        needed,
        fate,
        content,
        ghost,
        collisions,
    )


def _contrast(glyphs: Glyphs, owner: Indexes, ratios: Numbers, usable: Mask, clipped: Numbers) -> Numbers:
    """A histogram for each glyph gives its quantile without a sort."""
    bins = (np.log2(ratios) * _BINS_PER_DOUBLING).astype(np.intp)
    counts = np.bincount((owner * _BINS + bins)[usable], minlength=glyphs.count * _BINS).reshape(-1, _BINS)
    points = counts.sum(axis=1)
    weakest = np.where(glyphs.where(lambda run: run.struck), _STRUCK_SHARE, _WEAKEST_SHARE)
    weakest = np.minimum(weakest + (1 - weakest) * clipped, 0.99)
    reached = (counts.cumsum(axis=1) > (weakest * points)[:, None]).argmax(axis=1)
    ratio = (2 ** ((reached + 0.5) / _BINS_PER_DOUBLING)).round(2)
    return np.where((points < _FEWEST_POINTS) | glyphs.emoji, 21, ratio)


def _shaved(glyphs: Glyphs, outline: Outline, seen: Mask, lost: Numbers, ink: Indexes) -> Mask:
    if not lost.any():
        return np.zeros(glyphs.count, bool)
    seen = seen & (lost > 0).take(outline.glyph)
    left = bounds_by(outline.glyph[seen], outline.x[seen], outline.y[seen], glyphs.count)
    shaved: Mask = np.abs(left - ink).max(axis=1) > np.maximum(_SHAVED * glyphs.em, 3)
    return shaved


def _inkless_runs(glyphs: Glyphs, inked: Mask) -> Mask:
    """A ligature can leave one glyph without ink of its own, but not a whole run of words."""
    runs = len(glyphs.runs)
    wordy = np.bincount(glyphs.run, glyphs.wordy, runs) > 1
    inkless: Mask = (wordy & (np.bincount(glyphs.run, inked, runs) == 0))[glyphs.run]
    return inkless
