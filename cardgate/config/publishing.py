"""`[publish]`: what is due, and who hears about it. `${NAME}` in a URL is read from the environment."""

import re
from typing import Annotated

from msgspec import Meta

from cardgate.model.settings import Count, Seconds, Section


class Publishing(Section, frozen=True):
    late_days: Count = 3
    ledger: Annotated[str, Meta(min_length=1)] = ".cardgate/ledger.sqlite"
    lock_timeout: Seconds = 600
    notify_command: tuple[str, ...] = ()
    notify_urls: tuple[str, ...] = ()  # Apprise URLs
    heartbeat: str = ""
    # Each of these adds to the English words in intent.py.
    approval_columns: tuple[str, ...] = ()
    draft_columns: tuple[str, ...] = ()
    yes_words: tuple[str, ...] = ()
    no_words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_url("heartbeat", self.heartbeat)


def check_url(key: str, url: str) -> None:
    if url and not re.match(r"https?://|\$\{", url, re.IGNORECASE):
        raise ValueError(f"`{key}` starts with https:// or http://, or names a variable like ${{HOOK_URL}}")
