"""Compares copy as a reader would: without regard to case, spacing or punctuation."""

import unicodedata


def letters(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).upper().casefold()
    return "".join(filter(str.isalnum, folded))
