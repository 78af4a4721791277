"""What has become of a post at each destination, or is going to."""

import datetime
from typing import Literal, TypeAlias

from msgspec import Struct

Prospect: TypeAlias = Literal[
    "draft", "scheduled", "due", "held", "delivered", "edited", "late", "unknown", "refused", "skipped"
]


class Stop(Struct, frozen=True, omit_defaults=True):
    destination: str
    state: Prospect  # by the deck and the ledger; a verdict can hold it back too
    detail: str = ""
    link: str = ""
    caption: str = ""


class Outlook(Struct, frozen=True, omit_defaults=True):
    post: str
    source: str
    day: datetime.date | None  # in the project's zone; None for a draft with no date
    time: str = ""
    hold: str = ""  # why it will not be published though it may have passed, and how to release it
    stops: tuple[Stop, ...] = ()
