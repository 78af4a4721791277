"""Gets each card's evidence into the output folder: the last run's if it still holds, else a new capture."""

import asyncio
from pathlib import Path

from msgspec.structs import replace

from cardgate.capture.assets import Assets
from cardgate.capture.binary import find_browser
from cardgate.capture.fingerprint import Fingerprint
from cardgate.capture.recipe import Recipe
from cardgate.capture.studio import Studio
from cardgate.config import Project
from cardgate.errors import UnverifiedError
from cardgate.evidence import Evidence
from cardgate.store import out as store
from cardgate.store.manifest import Entry, Manifest

_TABS_PER_CORE = 3  # a tab spends most of its time waiting for a frame
_MOST_TABS = 24
# A browser encodes every screenshot on one thread, so a long run is given more of them.
_TABS_PER_BROWSER = 3
_CAPTURES_PER_LAUNCH = 24


class Capturing:
    """Lives as long as the browser should stay warm. `begin` starts each run."""

    def __init__(self, cores: int) -> None:
        self.tabs = min(_TABS_PER_CORE * cores, _MOST_TABS)
        self._browsers = max(1, self.tabs // _TABS_PER_BROWSER)
        self._studios: list[Studio] = []
        self._seats = asyncio.Semaphore(self.tabs)
        self._machine = ""

    def begin(self, project: Project, out: Path, last: Manifest) -> None:
        self._out, self._deadline, self._assets = out, project.config.deadline, Assets(project)
        entries = (entry for post in last.posts for entry in post.entries)
        self._last = {(each.card.post, each.card.number, each.capture.key): each for each in entries if each.capture}
        self._no_browser, self._captures = "", 0
        try:
            binary = find_browser(project.config.browser, project.root)
        except UnverifiedError as error:
            self._no_browser = str(error)
            return
        fingerprint = Fingerprint(binary)
        if not self._studios or self._studios[0].failed or fingerprint.machine != self._machine:
            self.close()
            self._studios = [Studio(binary, fingerprint.fonts) for _ in range(self._browsers)]
            self._machine = fingerprint.machine

    def kept(self, recipe: Recipe) -> Entry | None:
        """The stored capture, if nothing that went into it has changed."""
        card = recipe.page.card
        last = self._last.get((card.post, card.number, recipe.key(self._machine)))
        if not last or not last.capture or self._no_browser:
            return None
        if not all(self._assets.unchanged(recipe.page, asset) for asset in last.capture.assets):
            return None
        if not store.intact(self._out, *last.capture.files):
            return None
        count = last.card.count if recipe.splits else card.count
        return Entry(replace(card, size=last.card.size, count=count), last.capture)

    async def capture(self, recipe: Recipe) -> Evidence:
        if self._no_browser:
            raise UnverifiedError(self._no_browser)
        async with self._seats:
            self._captures += 1
            studio = min(self._studios[: 1 + self._captures // _CAPTURES_PER_LAUNCH], key=lambda each: each.busy)
            return await studio.capture(recipe, self._assets, self._deadline)

    def save(self, recipe: Recipe, evidence: Evidence) -> Entry:
        seen, card = evidence.observation, recipe.page.card
        card = replace(card, size=seen.size, count=seen.matches if recipe.splits else card.count)
        return Entry(card, store.save(self._out, card, evidence, recipe.key(self._machine)))

    def close(self) -> None:
        for studio in self._studios:
            studio.close()
