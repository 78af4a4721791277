"""Gets each card's evidence into the output folder: the last run's if it still holds, else a new capture."""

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


class Capturing:
    """Lives as long as the browser should stay warm. `begin` starts each run."""

    def __init__(self, tabs: int) -> None:
        self._tabs = tabs
        self._studio: Studio | None = None
        self._machine = ""

    def begin(self, project: Project, out: Path, last: Manifest) -> None:
        self._out, self._deadline, self._assets = out, project.config.deadline, Assets(project)
        entries = (entry for post in last.posts for entry in post.entries)
        self._last = {(each.card.post, each.card.number, each.capture.key): each for each in entries if each.capture}
        self._no_browser = ""
        try:
            binary = find_browser(project.config.browser, project.root)
        except UnverifiedError as error:
            self._no_browser = str(error)
            return
        fingerprint = Fingerprint(binary)
        if not self._studio or self._studio.failed or fingerprint.machine != self._machine:
            self.close()
            self._studio, self._machine = Studio(binary, fingerprint.fonts, self._tabs), fingerprint.machine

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
        if self._no_browser or not self._studio:
            raise UnverifiedError(self._no_browser)
        return await self._studio.capture(recipe, self._assets, self._deadline)

    def save(self, recipe: Recipe, evidence: Evidence) -> Entry:
        seen, card = evidence.observation, recipe.page.card
        card = replace(card, size=seen.size, count=seen.matches if recipe.splits else card.count)
        return Entry(card, store.save(self._out, card, evidence, recipe.key(self._machine)))

    def close(self) -> None:
        if self._studio:
            self._studio.close()
