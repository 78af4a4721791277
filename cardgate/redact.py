"""Keeps secrets out of anything that is written down."""

import re
from collections.abc import Iterable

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


def redact(text: str) -> str:
    """`text` without the credentials in its URLs and the values of its authorization and cookie headers."""
    return _HEADER.sub(rf"\1\2{REDACTED}", _URL.sub(_redact_url, text))


def redact_output(text: str, secrets: Iterable[str]) -> str:
    """For what a program or server said: also without the known `secrets`, and anything labelled as one."""
    if known := sorted(filter(None, secrets), key=len, reverse=True):
        text = re.sub("|".join(map(re.escape, known)), REDACTED, text)
    return _ASSIGNMENT.sub(rf"\1{REDACTED}", _BEARER.sub(rf"\1{REDACTED}", redact(text)))


def _redact_url(url: re.Match[str]) -> str:
    text = _HOOK_PATH.sub(rf"\1{REDACTED}", _USER.sub(REDACTED, url[0]))
    return _PARAMETER.sub(lambda pair: pair[1] + REDACTED if _SECRET_PARAMETER.search(pair[2]) else pair[0], text)
