"""How long an HTTP answer may be used without asking again (RFC 9111, section 4.2)."""

import math
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

_PERMANENT_REDIRECTS = (301, 308)


def seconds_fresh(status: int, headers: Mapping[str, str]) -> float:
    """A file that states no lifetime gets none. The guess that the standard allows would serve yesterday's picture."""
    control, age = headers.get("cache-control", "").lower(), headers.get("age", "")
    if re.search(r"no-cache|no-store", control):
        return 0
    sent = _moment(headers.get("date", "")) or time.time()
    if stated := re.search(r'(?<![\w-])max-age="?(\d{1,12})', control):
        lifetime = float(stated[1])
    elif "expires" in headers:
        lifetime = _moment(headers["expires"]) - sent
    else:
        return math.inf if status in _PERMANENT_REDIRECTS else 0
    return lifetime - max(int(age) if age.isdecimal() else 0, time.time() - sent)


def _moment(date: str) -> float:
    """0, which is long past, for what is not a date."""
    try:
        return mktime_tz(parts) if (parts := parsedate_tz(date)) else 0
    except (OverflowError, ValueError):
        return 0
