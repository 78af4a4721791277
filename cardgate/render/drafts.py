"""What a template or a ready page hands to the renderer."""

from pathlib import Path

from msgspec import Struct


class Draft(Struct, frozen=True):
    """One slide's HTML at one size."""

    html: str
    printed: dict[str, str] = {}
    notes: tuple[str, ...] = ()


class Source(Struct, frozen=True):
    """What a post's HTML comes from, and where it may load files."""

    name: str
    folders: tuple[Path, ...]
    roots: tuple[Path, ...]
