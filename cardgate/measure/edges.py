"""Looks at the image across each point of the outline: is there a step from ink to background?"""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from cardgate.measure.glyphs import Glyphs
from cardgate.measure.outline import Outline, Stencil
from cardgate.measure.pixels import Indexes, Mask, Numbers, Pixels, brightness, contrast, distance

_CLEAR = 0.08  # stencil coverage that still counts as outside the glyph
_OWN_COLOR = 40  # ink distance within which a pixel is the colour that the text was given
_MIXING_ERROR = 20
_HALO_REACH = (0.05, 0.12)  # em: where a stroke or shadow is looked for, besides the nearest pixels


@dataclass(frozen=True)
class Edges:
    """One row for each point of the outline."""

    usable: Mask  # there is background beside it, not more of the glyph
    distance: Pixels
    contrast: Numbers
    ink: Pixels
    background: Pixels
    foreign: Mask  # the ink's place holds some other colour than the text's


def read_edges(image: Pixels, stencil: Stencil, outline: Outline, glyphs: Glyphs, shadowed: Container[int]) -> Edges:
    """`shadowed` are the runs that a copy of themselves helps to stand out."""
    at, step, channel = outline.at, outline.step, outline.channel
    flat = image.reshape(-1, 3)

    def colors(places: Indexes) -> Pixels:
        return flat.take(places, axis=0, mode="clip")

    edge, deeper = stencil.coverage(at, channel), stencil.coverage(at - step, channel)
    far_clear = stencil.coverage(at + 2 * step, channel) < _CLEAR
    usable = far_clear | (stencil.coverage(at + step, channel) < _CLEAR)
    usable &= ~stencil.on_emoji(outline)
    ink = colors(at - step * (deeper > edge))
    background = colors(at + step + step * far_clear)

    # Thin strokes never fill a pixel. Undo that mixing, to measure the colour and not the anti-aliasing.
    coverage = np.maximum(edge, deeper)
    thin = np.flatnonzero(coverage < 0.95)
    behind = background.take(thin, axis=0).astype(np.float32)
    ink[thin] = np.clip(behind + (ink.take(thin, axis=0) - behind) / coverage[thin, None], 0, 255)

    runs = glyphs.runs
    run = glyphs.run.take(outline.glyph)
    given = np.array([each.color or (0, 0, 0) for each in runs], np.uint8).reshape(-1, 3).take(run, axis=0)
    # That leaves an error of a few levels. Ink so near to its stated colour is that colour.
    opaque = np.array([each.color is not None and each.alpha == 1 for each in runs], bool).take(run[thin])
    exact = thin[opaque & (distance(ink[thin], given[thin]) < _MIXING_ERROR)]
    ink[exact] = given[exact]
    step_distance, ratio = distance(ink, background), contrast(brightness(ink), brightness(background))
    outlined = np.array([each.outlined or index in shadowed for index, each in enumerate(runs)], bool)
    if outlined.any():
        haloed = np.flatnonzero(outlined.take(run))
        em = glyphs.em.take(outline.glyph[haloed])
        reaches = [-1, 0, 1, 2, *(np.ceil(share * em).astype(np.int32) for share in _HALO_REACH)]
        profile = np.stack([ink[haloed], *(colors(at[haloed] + step[haloed] * reach) for reach in reaches)])
        levels = brightness(profile)
        ratio[haloed] = levels.max(axis=0) / levels.min(axis=0)
        step_distance[haloed] = distance(profile.max(axis=0), profile.min(axis=0))

    # Only where the step is weak does it matter whose colour is there.
    foreign = np.zeros(len(at), bool)
    weak = np.flatnonzero((ratio < 3) & np.array([each.color is not None for each in runs], bool).take(run))
    alpha = np.array([each.alpha for each in runs], np.float32)[run[weak], None]
    expected = (alpha * given[weak] + (1 - alpha) * background[weak]).astype(np.uint8)
    foreign[weak] = distance(ink[weak], expected) > _OWN_COLOR
    return Edges(usable, step_distance, ratio, ink, background, foreign)
