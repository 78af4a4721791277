"""A footer's fingerprint: its text, and the shape of its ink, coarse enough to survive a browser update."""

import itertools
import re
from statistics import median

import numpy as np
from msgspec import Struct

from cardgate.measure.geometry import union
from cardgate.measure.pixels import Indexes, Mask
from cardgate.measure.visibility import GlyphVisibility
from cardgate.model.results import Box

_NOISE = 1.5  # CSS pixels that anti-aliasing and sub-pixel placement can move an edge by


class Footer(Struct, frozen=True):
    text: str
    box: Box
    em: float
    shape: list[tuple[float, float, float]]  # for each glyph: width, its line's ink height, and advance


def footer_fields(visibility: GlyphVisibility) -> frozenset[str]:
    glyphs = visibility.glyphs
    return frozenset(glyphs.field[glyphs.where(lambda run: run.footer) & visibility.content]) - {""}


def fingerprint(visibility: GlyphVisibility, scale: int, number: int, count: int) -> Footer | None:
    """None when no footer text is laid out. The slide number is left out."""
    glyphs = visibility.glyphs
    members = np.flatnonzero(glyphs.where(lambda run: run.footer and not run.slide_number) & visibility.content)
    members = members[~_slide_number(visibility, members, number, count)]
    if not len(members):
        return None
    ink, line = visibility.ink[members] / scale, glyphs.line[members]
    follows = (np.diff(line, prepend=-1) == 0) & (np.diff(members, prepend=-2) == 1)
    # Layout widths, since the ink of joined letters has no firm boundary between them.
    widths = (glyphs.box[members, 2] - glyphs.box[members, 0]) / scale
    advance = np.diff(glyphs.box[members, 0] / scale, prepend=0) * follows
    heights = np.zeros(len(members))
    for each in np.unique(line):
        heights[line == each] = ink[line == each, 3].max() - ink[line == each, 1].min()
    shape = [(a, b, c) for a, b, c in np.column_stack([widths, heights, advance]).round(1).tolist()]
    parts = np.split(members, np.flatnonzero(np.diff(glyphs.numbers(lambda run: run.block)[members])) + 1)
    text = " ".join(" ".join("".join(glyphs.text[index] for index in part) for part in parts).split())
    return Footer(text, union(visibility.ink[members]), median(glyphs.em[members].tolist()) / scale, shape)


def drift(a: Footer, b: Footer) -> float:
    """The largest change of any glyph, in ems. 1 when the text differs."""
    if a.text != b.text or len(a.shape) != len(b.shape):
        return 1
    largest = float(np.abs(np.subtract(a.shape, b.shape)).max())
    return round(min(1, max(0, largest - _NOISE) / min(a.em, b.em)), 3)


def _slide_number(visibility: GlyphVisibility, members: Indexes, number: int, count: int) -> Mask:
    glyphs = visibility.glyphs
    found = np.zeros(len(members), bool)
    if count == 1 or not len(members):
        return found
    blocks = glyphs.numbers(lambda run: run.block)[members].tolist()
    ends = [*(a != b for a, b in itertools.pairwise(blocks)), False]
    pieces = [glyphs.text[index] + "\n" * end for index, end in zip(members, ends, strict=True)]
    owner = np.repeat(np.arange(len(members)), [len(piece) for piece in pieces])
    counted = rf"(?<!\d)0?{number}\s*(?:[/|·–—-]|of|de|von|sur|di)\s*0?{count}(?!\d)"
    alone = rf"(?:^|[·|•—#]|slide|page|p\.)\s*0?{number}\s*(?=$|[·|•—])"
    for match in re.finditer(f"{counted}|{alone}", "".join(pieces), re.IGNORECASE | re.MULTILINE):
        found[owner[match.start() : match.end()]] = True
    return found
