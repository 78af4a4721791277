"""Which contacts can be seen: text that has run into other text, or onto a picture, a panel or a rule."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

import numpy as np

from cardgate.measure.geometry import area, intersection, union
from cardgate.measure.pixels import Indexes, Mask, Pixels, distance
from cardgate.measure.visibility import Fate, GlyphVisibility
from cardgate.model.evidence import Contact
from cardgate.model.results import Box

_DEPTH = 0.1  # em by which ink must be inside another box
_JAMMED = 0.2  # em that flowing copy must keep clear of a label that was placed by hand
_BODY = 0.08  # em by which the bodies of two lines must overlap, whatever their length
_SMALL = 0.06  # of the card's area: a logo or an avatar, which no text may touch
_STEP = 30  # ink distance across two pixels that makes an edge
_EDGE = 0.6  # em of edge that must lie behind the text
_REACH = 3  # pixels
_AT_ONCE = 64  # lines, which bounds the memory that their pairs take


@dataclass(frozen=True)
class Meeting:
    glyphs: Indexes
    others: Indexes  # the glyphs that they meet, if it is text
    element: str = ""


def meetings(
    contacts: list[Contact], seen: GlyphVisibility, among: Mask, image: Pixels, stencil: Pixels
) -> list[Meeting]:
    glyphs = seen.glyphs
    present = among & seen.inked & ~seen.ghost & ((seen.fate == Fate.SHOWN) | (seen.fate >= Fate.OVERLAP))
    found = []
    for contact in (each for each in contacts if not each.edge):
        own = np.flatnonzero(present & (glyphs.run == contact.run))
        if contact.other_run is not None:
            others = np.flatnonzero(present & (glyphs.run == contact.other_run))
            placed = [glyphs.runs[run].floating for run in (contact.run, contact.other_run)]
            jammed = placed[0] != placed[1] and seen.content[own].all() and seen.content[others].all()
            least = (-_JAMMED if jammed else _DEPTH) * np.minimum(glyphs.em[own, None], glyphs.em[others])
            deep = _depths(seen.ink[own], seen.ink[others]) > least
            if deep.any() and (seen.content[own].any() or seen.content[others].any()):
                found.append(Meeting(own[deep.any(axis=1)], others[deep.any(axis=0)]))
            found += [Meeting(*pair) for pair in ((own, others), (others, own)) if _runs_past(seen, *pair)]
            continue
        if contact.by_panel:
            found += [Meeting(own, own[:0], contact.element)] * bool(len(own))
            continue
        thickness = min(contact.box[2] - contact.box[0], contact.box[3] - contact.box[1])
        own = own[
            _depths(seen.ink[own], np.array([contact.box]))[:, 0] >= np.minimum(_DEPTH * glyphs.em[own], thickness)
        ]
        if len(own) and _edge_behind(union(seen.ink[own]), contact.box, image, stencil) > _EDGE * min(
            glyphs.em[own[0]], 60
        ):
            found.append(Meeting(own, own[:0], contact.element))
    return found + _crossing_lines(seen, present & seen.content & glyphs.wordy)


def _depths(boxes: Indexes, others: Indexes) -> Indexes:
    """For each pair, the shorter side of what they share. Negative if they are apart."""
    shared = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    depths: Indexes = np.minimum(shared[..., 0], shared[..., 1])
    return depths


def _runs_past(seen: GlyphVisibility, paragraph: Indexes, label: Indexes) -> bool:
    """Whether a paragraph goes on below a label that was placed by hand, as when it runs through the footer."""
    if not seen.content[paragraph].any() or not seen.content[label].any():
        return False
    if [seen.glyphs.runs[seen.glyphs.run[each[0]]].floating for each in (paragraph, label)] != [False, True]:
        return False
    ink, (left, top, right, bottom) = seen.ink[paragraph], union(seen.ink[label])
    beside = ink[(ink[:, 0] < right) & (ink[:, 2] > left)]
    return bool(len(beside) and ink[:, 3].min() < (top + bottom) / 2 < ink[:, 1].max() + (bottom - top) / 2)


def _edge_behind(ink: Box, box: Box, image: Pixels, stencil: Pixels) -> int:
    """How many pixels of the thing's edges lie among these letters. Text may lie on a large one, but not astride it."""
    height, width = image.shape[:2]
    left, top, right, bottom = intersection(
        intersection(_grown(box, _REACH), _grown(ink, _REACH)), (0, 0, width, height)
    )
    if min(right - left, bottom - top) <= 2:
        return 0
    pixels, lettered = image[top:bottom, left:right], stencil[top:bottom, left:right].min(axis=2) < 253
    down = (distance(pixels[2:], pixels[:-2]) >= _STEP) & ~(lettered[2:] | lettered[1:-1] | lettered[:-2])
    across = (distance(pixels[:, 2:], pixels[:, :-2]) >= _STEP) & ~(
        lettered[:, 2:] | lettered[:, 1:-1] | lettered[:, :-2]
    )
    edges = down[:, 1:-1] | across[1:-1]
    if area(box) > _SMALL * width * height:
        inner = _grown(box, -_REACH)
        x, y = np.arange(left + 1, right - 1), np.arange(top + 1, bottom - 1)[:, None]
        edges &= (x < inner[0]) | (x >= inner[2]) | (y < inner[1]) | (y >= inner[3])
    return int(edges.sum()) // 2


def _grown(box: Box, by: int) -> Box:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by


def _crossing_lines(seen: GlyphVisibility, among: Mask) -> list[Meeting]:
    """Light, tracked type shares little ink. But between ascenders and descenders no other line has any business."""
    glyphs = seen.glyphs
    if not glyphs.channel[among].any():  # no two lines' boxes meet
        return []
    by_line: dict[int, list[int]] = defaultdict(list)
    for glyph, line in zip(np.flatnonzero(among).tolist(), glyphs.line[among].tolist(), strict=True):
        by_line[line].append(glyph)
    lines, bodies = [], []
    for _, members in sorted(by_line.items()):
        heights = glyphs.box[members, 1].tolist()
        if len(members) > 2 and max(heights) - min(heights) <= 1 and not glyphs.runs[glyphs.run[members[0]]].under:
            lefts, tops, rights, bottoms = seen.ink[members].T.tolist()
            lines.append(members)
            bodies.append((min(lefts), median(tops), max(rights), median(bottoms)))
    if not lines:
        return []
    em = glyphs.em[[members[0] for members in lines]]
    boxes = np.array(bodies).astype(int)
    block = glyphs.numbers(lambda run: run.block)[[members[0] for members in lines]]
    found = []
    for start in range(0, len(lines), _AT_ONCE):
        own, so_far = slice(start, start + _AT_ONCE), slice(start + _AT_ONCE)
        least = np.maximum(_BODY * np.minimum(em[own, None], em[so_far]), 1)
        crossing = (_depths(boxes[own], boxes[so_far]) > least) & (block[own, None] != block[so_far])
        pairs = np.argwhere(np.tril(crossing, start - 1)).tolist()
        found += [Meeting(np.array(lines[other]), np.array(lines[start + one])) for one, other in pairs]
    return found
