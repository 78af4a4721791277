"""The language, direction and leading of some copy, as far as its script tells."""

import re
from typing import Any

from cardgate.model.text import count_right_to_left

_LETTER = re.compile(r"[^\W\d_]")
# Kana and Hangul come before Han, which Japanese and Korean use too.
_LANGUAGES = {
    "ar": re.compile("[\u0620-\u065f\u066e-\u06d3\u0750-\u077f\ufb50-\ufdff\ufe70-\ufefc]"),
    "he": re.compile("[\u05d0-\u05ea]"),
    "ja": re.compile("[\u3041-\u30fa]"),
    "ko": re.compile("[\uac00-\ud7af]"),
    "zh": re.compile("[\u3400-\u9fff]"),
}
_LEADINGS = (
    (2, re.compile("[\u1000-\u109f\u0f00-\u0fff\ua980-\ua9df\u1b00-\u1b7f]")),  # Burmese, Tibetan, Javanese, Balinese
    (1.75, re.compile("[\u1780-\u17ff\u0c00-\u0cff]")),  # Khmer, Telugu, Kannada
    (1.55, re.compile("[\u0900-\u0eff]")),  # the other Indic scripts, Thai and Lao
    (1.48, _LANGUAGES["ar"]),
    (1.28, re.compile("[\u0300-\u036f\u0591-\u05c7\u1200-\u137f\u1ea0-\u1ef9]")),  # stacked accents, points, Ethiopic
    (1.16, re.compile("[À-ÖÙ-ÝĀĂĄĆĈĊČĎĒĔĖĘĚĜĞĠĢİĶĹĻŃŅŇŌŐŔŘŚŞŠŢŤŪŮŰŲŹŻŽȘȚЁЙЇЎ]")),  # capitals with accents
    (1.08, re.compile("[Øß-öø-ɏḀ-ỿΆ-ΐά-ΰϊ-ώёйїў]")),  # small letters with them
)


def language(copy: Any) -> str:
    """A language tag that picks the right glyphs and line breaks: "und" when the script does not say."""
    text = _text(copy)
    return "und" if text.isascii() else next((tag for tag, script in _LANGUAGES.items() if script.search(text)), "und")


def leading(copy: Any) -> float:
    """The least line height at which the marks above and below its letters keep clear of the next line."""
    text = _text(copy)
    return 1 if text.isascii() else next((height for height, script in _LEADINGS if script.search(text)), 1)


def direction(copy: Any) -> str:
    """By share of letters, not by the first one: Arabic copy often opens with a long Latin product name."""
    text = _text(copy)
    letters = _LETTER.findall(text)
    backward = count_right_to_left("".join(letters))
    return "rtl" if backward and 3 * backward >= len(letters) else "ltr"


def _text(copy: Any) -> str:
    if isinstance(copy, str):
        return copy
    if isinstance(copy, (list, tuple, dict)):
        return " ".join(map(_text, copy.values() if isinstance(copy, dict) else copy))
    return ""
