"""The name that a mistyped one was probably meant to be."""

import difflib
from collections.abc import Iterable


def nearest(name: str, names: Iterable[str]) -> str:
    """Empty when none is close."""
    by_lower = {other.lower(): other for other in sorted(names) if other != name}
    close = difflib.get_close_matches(name.lower(), by_lower, 1)
    return by_lower[close[0]] if close else ""


def did_you_mean(name: str, names: Iterable[str]) -> str:
    near = nearest(name, names)
    return f' Did you mean "{near}"?' if near else ""
