"""Keeps secrets out of anything that is written down."""

import functools
import html
import os
import re
from collections.abc import Iterable
from urllib.parse import unquote

from cardgate.model.errors import RefusedError

REDACTED = "<redacted>"
SECRET_NAME = re.compile(
    r"token|secret|passw(?:or)?d|credential|cookie|webhook|authorization|(?:api|_)key|_pass\b", re.I
)

_URL = re.compile(r"\b[a-z][a-z0-9+.-]{0,20}://(?:<redacted>|[^\s\"'<>])+", re.IGNORECASE)
_USER = re.compile(r"(?<=://)[^/?#]+(?=@)")
_PARAMETER = re.compile(r"([?&#;]([\w.-]+)=)([^&#?;]*)")
_SECRET_PARAMETER = re.compile(r"token|key|secret|sig|auth|pass|pwd|credential|session|code|jwt", re.IGNORECASE)
# Chat services put the token in the path.
_HOOK_PATH = re.compile(r"(hooks\.slack\.com/|/api/webhooks/|hc-ping\.com/|api\.telegram\.org/bot)[^?#]+", re.I)
_HEADER = re.compile(r"\b((?:proxy-)?authorization|(?:set-)?cookie)([\"']?[ \t]*[:=][ \t]*)[^\r\n]+", re.IGNORECASE)
_BEARER = re.compile(r"\b(bearer[ \t]+)[\w.~+/=-]{8,}", re.IGNORECASE)
_ASSIGNMENT = re.compile(
    r"""((?:token|secret|passw(?:or)?d|[_-]key|apikey)["']?[ \t]*[:=][ \t]*)("[^"\n]*"|'[^'\n]*'|[^\s&,;]+)""", re.I
)

QUOTED_BYTES = 16_384

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SHORTEST = 6  # a value like "1" or "true" would blank out ordinary words
_QUOTED_CHARACTERS = 400


def redact(text: str) -> str:
    """`text` without the credentials in its URLs and the values of its authorization and cookie headers."""
    return _HEADER.sub(rf"\1\2{REDACTED}", _URL.sub(_redact_url, text))


def redact_output(text: str, secrets: Iterable[str]) -> str:
    """For what a program or server said: also without the known `secrets`, and anything labelled as one."""
    if known := sorted(filter(None, secrets), key=len, reverse=True):
        text = re.sub("|".join("".join(map(_any_spelling, secret)) for secret in known), REDACTED, text)
    return _ASSIGNMENT.sub(rf"\1{REDACTED}", _BEARER.sub(rf"\1{REDACTED}", redact(text)))


class Secrets:
    """Fills `${NAME}` from the environment, and keeps what it finds out of every message."""

    def __init__(self, settings: Iterable[str]) -> None:
        """`settings` are the config's URLs and header values, which may hold a secret or name one."""
        settings = list(settings)
        named = {name for setting in settings for name in _VARIABLE.findall(setting)}
        values = {value.strip() for name, value in os.environ.items() if name in named or SECRET_NAME.search(name)}
        values |= {setting for setting in settings if not _VARIABLE.search(setting)}
        # A server or a script may repeat just the token from a URL or a header: a long part, or one with a digit.
        parts = {part for value in values for part in re.split(r"[/?&=:@\s]", value)}
        values |= {part for part in parts if len(part) >= 16 or re.search(r"\d[^\d.]|[^\d.]\d", part)}
        given = {os.environ.get(name) for name in named}
        kept = {value for value in values if len(value) >= _SHORTEST or value in given}
        self._values = kept | set(map(unquote, kept))

    def fill(self, setting: str) -> str:
        for name in _VARIABLE.findall(setting):
            if not os.environ.get(name, "").strip():
                raise RefusedError(f"The environment variable {name} is not set. Set it where cardgate is started.")
        return _VARIABLE.sub(lambda variable: os.environ[variable[1]].strip(), setting)

    def add(self, secret: str) -> None:
        """One that a server has handed out."""
        self._values.add(secret)

    def hide(self, output: str) -> str:
        return redact_output(output, self._values)

    def quote(self, output: str) -> str:
        """The end of what a program or server said, as one printable line with no secret in it."""
        printable = re.sub(r"\x1b\[[\d;]*[a-zA-Z]|[\x00-\x08\x0e-\x1f\x7f-\x9f]", "", output)
        line = " ".join(self.hide(printable).split())
        return line if len(line) <= _QUOTED_CHARACTERS else "…" + line[-_QUOTED_CHARACTERS:]


@functools.cache
def _any_spelling(character: str) -> str:
    """A pattern for one character of a secret, however JSON, a URL or HTML may have escaped it, once or more."""
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    in_url = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    escaped = [rf"\\{{1,7}}u{code:04x}", in_url, f"&#0*{code};", f"&#x0*{code:x};", re.escape(html.escape(character))]
    return rf"(?:(?i:{'|'.join(escaped)})|\\{{0,7}}{re.escape(character)}{'|[+]' * (character == ' ')})"


def _redact_url(url: re.Match[str]) -> str:
    text = _HOOK_PATH.sub(rf"\1{REDACTED}", _USER.sub(REDACTED, url[0]))
    return _PARAMETER.sub(lambda pair: pair[1] + REDACTED if _SECRET_PARAMETER.search(pair[2]) else pair[0], text)
