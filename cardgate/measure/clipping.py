"""How much of each glyph a container took, and which container."""

import numpy as np

from cardgate.measure.geometry import beyond, corners_beyond
from cardgate.measure.glyphs import Glyphs
from cardgate.measure.outline import Outline
from cardgate.measure.pixels import Indexes, Mask, Numbers
from cardgate.model.evidence import Shape, Survey

_OVERHANG = 0.15  # em by which a glyph's box may pass an edge that its ink only meets


def clipping(
    survey: Survey, glyphs: Glyphs, outline: Outline, gone: Mask, inked: Mask, ink: Indexes, points: Numbers | Indexes
) -> tuple[Numbers, Indexes]:
    """For each glyph, the share of its outline that is lost, and the shape to blame or -1."""
    clipped, clipper = np.zeros(glyphs.count), np.full(glyphs.count, -1)
    truncated = np.zeros(glyphs.count, bool)
    anything_lost = gone.any() or not inked.all()
    # Inner shapes come later, and take the blame when the loss is equal.
    for index in sorted({index for run in survey.runs for index in run.clips}):
        shape = survey.shapes[index]
        if shape.lifted and not anything_lost:
            continue
        inside = glyphs.where(lambda run: index in run.clips)  # noqa: B023
        lost = np.flatnonzero(gone & inside.take(outline.glyph))
        # An ellipsis takes the place of glyphs that are still inside the box.
        if not (shape.truncates and corners_beyond(shape, ink[inside]).max() > 0):
            lost = lost[beyond(shape, outline.x[lost], outline.y[lost]) > 0]
        share = np.bincount(outline.glyph[lost], minlength=glyphs.count) / points
        if shape.truncates or not _is_the_frame(shape, survey):
            middle = (glyphs.box[:, :2] + glyphs.box[:, 2:]) // 2
            share[inside & ~inked & (beyond(shape, *middle.T) > 0)] = 1
        if not shape.lifted:  # the stencil is cut too, so the sign is ink that runs up to the edge
            touching = (corners_beyond(shape, ink) > -1) & (corners_beyond(shape, glyphs.box) > _OVERHANG * glyphs.em)
            share[inside & inked & touching] = 0.5
        blame = (share > 0) & ((share > clipped) | ((share == clipped) & ~truncated))
        clipped[blame], clipper[blame], truncated[blame] = share[blame], index, bool(shape.truncates)
    return clipped, clipper


def _is_the_frame(shape: Shape, survey: Survey) -> bool:
    return shape.size[0] >= survey.viewport[0] - 1 and shape.size[1] >= survey.viewport[1] - 1
