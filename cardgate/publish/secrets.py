"""Fills `${NAME}` from the environment, and keeps what it finds out of every message."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote

from cardgate.publish.outcomes import RefusedError
from cardgate.redact import SECRET_NAME, redact_output

QUOTED_BYTES = 16_384

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SHORTEST = 6  # a value like "1" or "true" would blank out ordinary words
_QUOTED_CHARACTERS = 400


class Secrets:
    def __init__(self, settings: Iterable[str]) -> None:
        """`settings` are the config's URLs and header values, which may hold a secret or name one."""
        settings = list(settings)
        named = {name for setting in settings for name in _VARIABLE.findall(setting)}
        values = {value.strip() for name, value in os.environ.items() if name in named or SECRET_NAME.search(name)}
        values |= {setting for setting in settings if not _VARIABLE.search(setting)}
        # A server or a script may repeat just the token from a URL or a header: a long part, or one with a digit.
        parts = {part for value in values for part in re.split(r"[/?&=:@\s]", value)}
        values |= {part for part in parts if len(part) >= 16 or re.search(r"\d[^\d.]|[^\d.]\d", part)}
        self._values = {
            spelling
            for value in values
            if len(value) >= _SHORTEST or value in (os.environ.get(name) for name in named)
            for spelling in (
                value,
                quote(value, safe="", errors="replace"),
                quote_plus(value, errors="replace"),
                unquote(value),
            )
        }

    def fill(self, setting: str) -> str:
        for name in _VARIABLE.findall(setting):
            if not os.environ.get(name, "").strip():
                raise RefusedError(f"The environment variable {name} is not set. Set it where cardgate is started.")
        return _VARIABLE.sub(lambda variable: os.environ[variable[1]].strip(), setting)

    def quote(self, output: str) -> str:
        """The end of what a program or server said, as one printable line with no secret in it."""
        printable = re.sub(r"\x1b\[[\d;]*[a-zA-Z]|[\x00-\x08\x0e-\x1f\x7f-\x9f]", "", output)
        line = " ".join(redact_output(printable, self._values).split())
        return line if len(line) <= _QUOTED_CHARACTERS else "…" + line[-_QUOTED_CHARACTERS:]
