"""Takes a few posts through the real gate in a scratch folder, leaving the stored run as it is."""

import os
import shutil
import tempfile
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from cardgate.cards import BadPost, Post
from cardgate.config import Project
from cardgate.errors import UnverifiedError
from cardgate.pipeline.rendering import RenderOptions, Session
from cardgate.pipeline.views import shown_posts
from cardgate.report.page_data import ShownPost
from cardgate.store import files
from cardgate.store import out as store
from cardgate.store.manifest import Manifest, StoredPost

_KEPT = 24  # drafts that a page may still be showing


class Drafts:
    """The scratch folders lie inside the output folder, since nothing else is served."""

    def __init__(self, session: Session, options: RenderOptions) -> None:
        self._session, self._options = session, options
        self._folders: deque[Path] = deque()

    def __enter__(self) -> "Drafts":
        return self

    def __exit__(self, *_: object) -> None:
        self._keep(0)

    async def render(
        self, project: Project, posts: Sequence[Post | BadPost], stored: Iterable[StoredPost]
    ) -> dict[str, ShownPost]:
        """Slides that are as they were in `stored` are not captured again."""
        self._keep(_KEPT)
        try:
            folder = Path(tempfile.mkdtemp(prefix=".draft-", dir=self._options.out))
        except OSError as error:
            cure = "Check space and permissions, or choose another --out."
            raise UnverifiedError(f"{self._options.out} could not be written: {error.strerror}. {cure}") from None
        self._folders.append(folder)
        wanted = {post.id for post in posts}
        self._lend(folder, Manifest(posts=tuple(post for post in stored if post.id in wanted)))
        report = await self._session.render(project, posts, replace(self._options, out=folder))
        return shown_posts(report, store.read_manifest(folder), project.config, f"{folder.name}/")

    def _lend(self, folder: Path, manifest: Manifest) -> None:
        """Links are safe, since a file is only ever replaced and never written into."""
        for file in manifest.files():
            with suppress(OSError, UnverifiedError):  # then that card is captured again
                link = files.inside(folder, file.path)
                link.parent.mkdir(parents=True, exist_ok=True)
                os.link(files.inside(self._options.out, file.path), link)
        store.write_manifest(folder, manifest)

    def _keep(self, count: int) -> None:
        while len(self._folders) > count:
            shutil.rmtree(self._folders.popleft(), ignore_errors=True)
