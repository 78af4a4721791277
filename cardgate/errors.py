"""Errors, split by whose fault they are. Each message names the place and the cure."""


class CardgateError(Exception):
    """Anything that is shown as a message rather than a traceback."""


class UsageError(CardgateError):
    """The command line or the config is wrong, so nothing runs."""


class InputError(CardgateError):
    """One deck, post or template is wrong. It fails alone."""


class UnverifiedError(CardgateError):
    """Something could not be captured, stored or read back, so nothing is known about it."""
