"""Whether a post's day has come, or gone."""

import datetime
from typing import Literal

from msgspec import Struct


class Calendar(Struct, frozen=True):
    today: datetime.date
    late_days: int

    def timing(self, date: datetime.date | None) -> Literal["future", "due", "late"]:
        age = (self.today - date).days if date else 0
        return "future" if age < 0 else "late" if age > self.late_days else "due"
