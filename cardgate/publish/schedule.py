"""Whether a post's moment has come, or gone."""

import datetime
import re
from collections.abc import Iterable
from typing import Literal

from cardgate.config import Project
from cardgate.model.cards import BadPost, Post
from cardgate.model.errors import UsageError


class Calendar:
    """The project's clock, stopped at one moment."""

    def __init__(self, project: Project, now: datetime.datetime | None = None) -> None:
        self._zone, self.late_days = project.zone, project.config.publish.late_days
        self._now = (now or project.now()).astimezone(datetime.UTC)
        self.today = self.day_of(self._now)

    def day_of(self, moment: datetime.datetime) -> datetime.date:
        return moment.astimezone(self._zone).date()

    def time_of(self, moment: datetime.datetime) -> str:
        return f"{moment.astimezone(self._zone):%H:%M}"

    def due_at(self, post: Post | BadPost) -> datetime.datetime:
        """A time that the clocks skip comes an hour later, and one that they repeat comes the first time."""
        time = (post.time if isinstance(post, Post) else None) or datetime.time()
        return datetime.datetime.combine(post.date or self.today, time, time.tzinfo or self._zone).astimezone(
            datetime.UTC
        )

    def timing(self, post: Post | BadPost) -> Literal["future", "due", "late"]:
        due = self.due_at(post)
        return (
            "future" if due > self._now else "late" if (self.today - self.day_of(due)).days > self.late_days else "due"
        )


def until(posts: Iterable[Post | BadPost], project: Project, day: str) -> list[Post | BadPost]:
    """The posts that could be published from now to `day`, which is an ISO date or a count of days like `+7`."""
    calendar = Calendar(project)
    last = _parse_day(day.strip(), calendar.today)
    return [post for post in posts if post.date is None or (post.date <= last and calendar.timing(post) != "late")]


def _parse_day(day: str, start: datetime.date) -> datetime.date:
    try:
        if re.fullmatch(r"\+\d+", day):
            return start + datetime.timedelta(days=int(day))
        return datetime.date.fromisoformat(day)
    except (ValueError, OverflowError):
        raise UsageError(f'--until "{day}" is not a day. Write a date like {start}, or +7 for a week ahead.') from None
