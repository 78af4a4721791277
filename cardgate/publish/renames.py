"""Tells a destination that has been renamed from a new one."""

import hashlib
from collections.abc import Callable, Mapping

import msgspec
from msgspec import Struct

from cardgate.publish.destinations.base import Destination

# As the ledger has always listed them, so that a destination keeps its fingerprint.
_IDENTITY = {"folder": "", "endpoint": "", "bucket": "", "prefix": "", "command": (), "webhook": ""}


class Identity(Struct, frozen=True):
    fingerprint: str  # what it points at
    sizes: str | None  # tells apart two that point at the same thing; the first format of the ledger kept none


def identity_of(destination: Destination) -> Identity:
    target = msgspec.json.encode(list((_IDENTITY | destination.identity).values()))
    return Identity(hashlib.sha256(target).hexdigest(), " ".join(sorted(destination.settings.sizes)))


def renames(known: Mapping[str, Identity], now: Mapping[str, Identity]) -> dict[str, str]:
    """The new name of each history that has to move. Where two could be meant, neither is guessed."""
    moves: dict[str, str] = {}
    changed = {name for name in known.keys() | now.keys() if known.get(name) != now.get(name)}
    _match(moves, changed & known.keys(), changed & now.keys(), known, now, lambda each: each)
    _match(moves, known.keys() - now.keys(), now.keys() - known.keys(), known, now, lambda each: each.fingerprint)
    # A history whose name has been taken over is kept under another.
    for name in (set(moves.values()) & known.keys()) - moves.keys():
        moves[name] = next(
            aside for count in range(1, len(known) + 2) if (aside := f"{name} (earlier {count})") not in known
        )
    return moves


def _match(
    moves: dict[str, str],
    olds: set[str],
    news: set[str],
    known: Mapping[str, Identity],
    now: Mapping[str, Identity],
    by: Callable[[Identity], object],
) -> None:
    olds, news = olds - moves.keys(), news - set(moves.values())
    for key in {by(now[name]) for name in news}:
        match [name for name in olds if by(known[name]) == key], [name for name in news if by(now[name]) == key]:
            case [old], [new]:
                moves[old] = new
