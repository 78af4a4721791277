"""Errors, split by whose fault they are. Each message names the place and the cure."""

import difflib
from collections.abc import Iterable


class CardgateError(Exception):
    """Anything that is shown as a message rather than a traceback."""


class UsageError(CardgateError):
    """The command line or the config is wrong, so nothing runs."""


class InputError(CardgateError):
    """One deck, post or template is wrong. It fails alone."""


class UnverifiedError(CardgateError):
    """Something could not be captured, stored or read back, so nothing is known about it."""


class DeliveryError(CardgateError):
    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds for which the destination is not to be called


class RefusedError(DeliveryError):
    """Nothing was posted, for certain."""


class UnknownError(DeliveryError):
    """The destination may have acted."""


def nearest(name: str, names: Iterable[str], likeness: float = 0.6) -> str:
    """The name that a mistyped one was probably meant to be, in any case. Empty when none is close."""
    by_lower = {other.lower(): other for other in sorted(names) if other != name}
    close = difflib.get_close_matches(name.lower(), by_lower, 1, likeness)
    return by_lower[close[0]] if close else ""


def did_you_mean(name: str, names: Iterable[str], likeness: float = 0.6, quote: str = '"') -> str:
    """A sentence to follow another, or nothing."""
    near = nearest(name, names, likeness)
    return f" Did you mean {quote}{near}{quote}?" if near else ""


class LateError(UnverifiedError):
    """A capture ran out of time, perhaps only because others ran beside it."""
