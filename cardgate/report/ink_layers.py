"""Pictures to lay over a rejected card, drawn from the very measurement that rejected it."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from cardgate.checks.subject import Subject
from cardgate.measure.geometry import intersection
from cardgate.measure.masks import grown
from cardgate.measure.pixels import Mask, Pixels
from cardgate.measure.visibility import HALO_DISTANCE, INK_DISTANCE
from cardgate.model.cards import Card
from cardgate.model.evidence import STENCIL_DEPTH

_CLEAR, _WHITE, _PINK = (0, 0, 0, 0), (255, 255, 255, 255), (230, 18, 143, 255)
_NIGHT, _AMBER = (16, 19, 26, 237), (245, 158, 11, 255)
_RIM = 2  # pixels


def layer_paths(card: Card) -> dict[str, str]:
    return {name: f"evidence/{card.stem}.{name}.png" for name in ("lost", "ink")}


def draw_layers(subject: Subject) -> dict[str, bytes]:
    paths, lost = layer_paths(subject.card), subject.lost() & subject.visibility.inked
    layers = {paths["ink"]: _encoded(_ink_classes(subject), (_NIGHT, _PINK, _AMBER, _WHITE))}
    return layers | ({paths["lost"]: _encoded(_lost_ink(subject, lost), (_CLEAR, _WHITE, _PINK))} if lost.any() else {})


def _lost_ink(subject: Subject, lost: Mask) -> Pixels:
    """Each lost letter as the stencil has it, with a rim that keeps it legible on any colour."""
    seen, (height, width) = subject.visibility, subject.image.shape[:2]
    layer = np.zeros((height, width), np.uint8)
    ink = layer.view(bool)
    for (left, top, right, bottom), channel in zip(seen.ink[lost].tolist(), seen.glyphs.channel[lost], strict=True):
        left, top, right, bottom = intersection((left - 1, top - 1, right + 1, bottom + 1), (0, 0, width, height))
        ink[top:bottom, left:right] |= subject.stencil[top:bottom, left:right, channel] < 255 - STENCIL_DEPTH // 3
    rows = layer[max(0, int(seen.ink[lost, 1].min()) - 2 * _RIM) : int(seen.ink[lost, 3].max()) + 2 * _RIM]
    rows += grown(rows, _RIM, _RIM)
    return layer


def _ink_classes(subject: Subject) -> Pixels:
    """Each point at which the gate compared a letter with its background, by what it found there."""
    seen, limits = subject.visibility, subject.limits
    classes = 1 + (seen.step >= limits[HALO_DISTANCE]).astype(np.uint8) + (seen.step >= limits[INK_DISTANCE])
    layer = np.zeros(subject.image.shape[:2], np.uint8)
    for offset in (0, 1, width := subject.image.shape[1], width + 1):
        layer.put(seen.outline.at + offset, classes, mode="clip")
    return layer


def _encoded(layer: Pixels, colors: Sequence[tuple[int, ...]]) -> bytes:
    image, file = Image.fromarray(layer), io.BytesIO()
    image.putpalette([level for color in colors for level in color], "RGBA")
    image.save(file, "png", bits=2, compress_level=1)
    return file.getvalue()
