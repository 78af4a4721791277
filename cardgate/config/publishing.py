"""Where posts go, and who hears about it. `${NAME}` in a URL or a header is read from the environment."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, field

from cardgate.config.section import Section

Kind: TypeAlias = Literal["folder", "bucket", "command", "webhook"]

_Seconds = Annotated[float, Meta(gt=0, le=86_400)]
_KINDS: tuple[Kind, ...] = ("folder", "bucket", "command", "webhook")
_BELONGS_TO = {
    "refusal_codes": "command",
    "headers": "webhook",
    "prefix": "bucket",
    "endpoint": "bucket",
    "region": "bucket",
    "public_url": "bucket",
}


class Destination(Section, frozen=True):
    folder: str = ""
    bucket: str = ""
    command: tuple[str, ...] = ()
    webhook: str = ""
    sizes: tuple[str, ...] = ()  # empty: every size
    timeout: _Seconds = 120
    refusal_codes: tuple[Annotated[int, Meta(ge=1, le=255)], ...] = ()  # besides 75
    headers: dict[str, str] = field(default_factory=dict)
    prefix: str = ""
    endpoint: str = ""
    region: str = ""
    public_url: str = ""

    def __post_init__(self) -> None:
        if sum(bool(getattr(self, kind)) for kind in _KINDS) != 1:
            raise ValueError("a destination takes exactly one of `folder`, `bucket`, `command` and `webhook`")
        for key, kind in _BELONGS_TO.items():
            if getattr(self, key) and kind != self.kind:
                raise ValueError(f"`{key}` is for a {kind}, and this destination is a {self.kind}")
        if "/" in self.bucket:
            raise ValueError("`bucket` is a bare name, with no s3://; a path inside it goes in `prefix`")
        if "\0" in self.folder + "".join(self.command):
            raise ValueError(f"`{self.kind}` holds a NUL character")
        _check_url("webhook", self.webhook)
        _check_url("endpoint", self.endpoint)
        if not re.match(r"https?://|$", self.public_url):
            raise ValueError("`public_url` starts with https:// or http://")

    @property
    def kind(self) -> Kind:
        return next(kind for kind in _KINDS if getattr(self, kind))


class Publishing(Section, frozen=True):
    late_days: Annotated[int, Meta(ge=0)] = 3
    ledger: Annotated[str, Meta(min_length=1)] = ".cardgate/ledger.sqlite"
    lock_timeout: _Seconds = 600
    notify_command: tuple[str, ...] = ()
    notify_urls: tuple[str, ...] = ()  # Apprise URLs
    heartbeat: str = ""

    def __post_init__(self) -> None:
        _check_url("heartbeat", self.heartbeat)


def located(root: Path, setting: str) -> Path:
    """A path from the config: relative to the project, wherever cardgate was started."""
    return (root / os.path.expanduser(setting)).resolve()  # noqa: PTH111 (Path.expanduser raises with no home)


def _check_url(key: str, url: str) -> None:
    if url and not re.match(r"https?://|\$\{", url, re.IGNORECASE):
        raise ValueError(f"`{key}` starts with https:// or http://, or names a variable like ${{HOOK_URL}}")


DEFAULT_DESTINATIONS = {"site": Destination(folder="published")}
