"""Keeps secrets out of anything that is written down."""

import re

REDACTED = "<redacted>"

_URL = re.compile(r"\b[a-z][a-z0-9+.-]{0,20}://[^\s\"'<>]+", re.IGNORECASE)
_USER = re.compile(r"(?<=://)[^/@]+(?=@)")
_SECRET_PARAMETER = re.compile(
    r"([?&#;][\w.-]*(?:token|key|secret|sig|signature|auth|password|credential|session|code|jwt)[\w.-]*=)[^&#]*", re.I
)
_HEADER = re.compile(r"\b((?:proxy-)?authorization|(?:set-)?cookie)(\s*[:=]\s*)[^\r\n]+", re.IGNORECASE)


def redact(text: str) -> str:
    """`text` without the credentials in its URLs and the values of its authorization and cookie headers."""
    text = _URL.sub(lambda url: _SECRET_PARAMETER.sub(rf"\1{REDACTED}", _USER.sub(REDACTED, url[0])), text)
    return _HEADER.sub(rf"\1\2{REDACTED}", text)
