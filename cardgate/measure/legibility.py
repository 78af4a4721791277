"""How large text is on a phone, and the contrast that WCAG asks of it."""

import numpy as np

from cardgate.measure.glyphs import Glyphs
from cardgate.measure.pixels import Numbers

PHONE_WIDTH = 390
WCAG_BODY, WCAG_LARGE = 4.5, 3.0
_LARGE, _LARGE_BOLD = 24, 18.66  # WCAG's 18 and 14 points


def phone_sizes(glyphs: Glyphs, image_width: int) -> Numbers:
    return glyphs.em * np.float32(PHONE_WIDTH / image_width)


def wanted_contrast(glyphs: Glyphs, scale: int) -> Numbers:
    large = glyphs.em / scale >= np.where(glyphs.where(lambda run: run.bold), _LARGE_BOLD, _LARGE)
    return np.where(large, WCAG_LARGE, WCAG_BODY)
