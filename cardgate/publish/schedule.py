"""The project's clock, and which posts fall in a span of days."""

import datetime
import re
import zoneinfo
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from cardgate.config import CONFIG_FILE, Project
from cardgate.model.cards import BadPost, Post
from cardgate.model.errors import UsageError


class Calendar(Struct, frozen=True):
    today: datetime.date
    late_days: int

    def timing(self, date: datetime.date | None) -> Literal["future", "due", "late"]:
        age = (self.today - date).days if date else 0
        return "future" if age < 0 else "late" if age > self.late_days else "due"


def zone(project: Project) -> datetime.tzinfo | None:
    """The project's time zone, or None for the machine's."""
    name = project.config.timezone
    try:
        return zoneinfo.ZoneInfo(name) if name else None
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(
            f'{project.root / CONFIG_FILE}: timezone "{name}" is not known. Use a name like "Europe/Lisbon" or "UTC".'
        ) from None


def today(project: Project) -> datetime.date:
    return datetime.datetime.now(zone(project)).date()


def calendar(project: Project) -> Calendar:
    return Calendar(today(project), project.config.publish.late_days)


def until(posts: Iterable[Post | BadPost], project: Project, day: str) -> list[Post | BadPost]:
    """The posts that could be published from now to `day`, which is an ISO date or a count of days like `+7`."""
    now = calendar(project)
    last = _parse_day(day.strip(), now.today)
    return [post for post in posts if post.date is None or (post.date <= last and now.timing(post.date) != "late")]


def _parse_day(day: str, start: datetime.date) -> datetime.date:
    try:
        if re.fullmatch(r"\+\d+", day):
            return start + datetime.timedelta(days=int(day))
        return datetime.date.fromisoformat(day)
    except (ValueError, OverflowError):
        raise UsageError(f'--until "{day}" is not a day. Write a date like {start}, or +7 for a week ahead.') from None
