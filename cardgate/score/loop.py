"""Tells a loop how far it has come, and when to stop."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from cardgate.model.errors import UsageError
from cardgate.score.document import FIX_HASH, Loop, Stop
from cardgate.score.table import RUBRIC_VERSION

LEAST_PROGRESS = 3


class Round(Struct, frozen=True):
    iteration: int = 1
    previous: float | None = None
    attempted: tuple[str, ...] = ()
    allow_overrun: bool = False

    @classmethod
    def parse(cls, iteration: int, previous: str, attempted: Sequence[str], allow_overrun: bool) -> "Round":
        hashes = dict.fromkeys(re.findall(r"[^\s,]+", " ".join(attempted).lower()))
        for each in hashes:
            if not re.search(FIX_HASH, each):
                raise UsageError(f'--attempted: "{each}" is not a fix_hash. Copy its 12 characters from top_issues.')
        return cls(iteration, _composite(previous) if previous else None, tuple(hashes), allow_overrun)

    def outcome(self, composite: float | None, cap: int, *, fixes_left: bool) -> Loop:
        delta = None if composite is None or self.previous is None else round(composite - self.previous, 2)
        no_progress = delta is not None and delta < LEAST_PROGRESS
        reasons: dict[Stop, bool] = {
            "iteration_cap": self.iteration > cap and not self.allow_overrun,
            "nothing_to_fix": not fixes_left,
            "no_progress": no_progress,
        }
        stop = next((reason for reason, holds in reasons.items() if holds), None)
        return Loop(self.iteration, cap, self.previous, delta, no_progress, self.attempted, stop)


class _Earlier(Struct):
    rubric_version: int
    composite: Annotated[float, Meta(ge=0, le=100)] | None


def _composite(typed: str) -> float | None:
    cure = "Give a composite from 0 to 100, or a file that an earlier `cardgate score --format json` wrote."
    if re.fullmatch(r"-?\d+(\.\d+)?", typed):
        if not 0 <= float(typed) <= 100:
            raise UsageError(f"--previous: {typed} is out of range. {cure}")
        return float(typed)
    try:
        if not (data := Path(typed).read_bytes()):
            raise UsageError(f"--previous: {typed} is empty. Send this round's output to a different file.")
        earlier = msgspec.convert(json.loads(data), _Earlier)
    except OSError as error:
        raise UsageError(f"--previous: {typed} could not be read: {error.strerror}. {cure}") from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UsageError(f"--previous: {typed} is not a score ({error}). {cure}") from None
    if earlier.rubric_version != RUBRIC_VERSION:
        versions = f"rubric {earlier.rubric_version}, and this is rubric {RUBRIC_VERSION}"
        raise UsageError(f"--previous: {typed} was scored by {versions}. Start again without it.")
    return earlier.composite
