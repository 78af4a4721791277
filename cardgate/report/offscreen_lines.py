"""The lines of text that left the card. No picture holds them, so the page sets them again from the survey."""

from collections.abc import Callable
from itertools import groupby

import msgspec
from msgspec import Struct

from cardgate.model.errors import UnverifiedError
from cardgate.model.evidence import Observation
from cardgate.model.results import Box, CardResult

_MOST_LINES = 60
_TALLEST_LINE = 2  # em: a taller box holds rotated or vertical text, which cannot be set from its box alone
_observation = msgspec.json.Decoder(Observation)


class OffscreenLine(Struct, frozen=True):
    text: str
    box: Box
    font_size: float  # in image pixels
    family: str
    bold: bool


def offscreen_lines(card: CardResult, read: Callable[[str], bytes]) -> list[OffscreenLine]:
    if not any(finding.check == "off-frame" for finding in card.symptoms):
        return []
    try:
        seen = _observation.decode(read(card.files[2].path))
    except (UnverifiedError, msgspec.DecodeError):
        return []
    width, height = seen.size.pixels
    found = []
    for run in seen.survey.runs:
        em, end = run.font_size * seen.size.scale, 0
        for _, line in groupby(() if run.aria_hidden else run.lines):
            start, end = end, end + len(list(line))
            sides = run.boxes[4 * start : 4 * end]
            left, top, right, bottom = box = min(sides[0::4]), min(sides[1::4]), max(sides[2::4]), max(sides[3::4])
            if (left < 0 or top < 0 or right > width or bottom > height) and bottom - top <= _TALLEST_LINE * em:
                found.append(OffscreenLine("".join(run.glyphs[start:end]).strip(), box, em, run.family, run.bold))
    return found[:_MOST_LINES]
