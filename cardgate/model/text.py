"""What can be told of copy from its characters alone."""

import unicodedata


def letters(text: str) -> str:
    """For comparing copy as a reader would: without regard to case, spacing or punctuation."""
    folded = unicodedata.normalize("NFKC", text).upper().casefold()
    return "".join(filter(str.isalnum, folded))


def count_right_to_left(text: str) -> int:
    """The letters and digits of Hebrew, Arabic and the other scripts that run from the right."""
    return 0 if text.isascii() else sum(unicodedata.bidirectional(each) in ("R", "AL", "AN") for each in text)
