"""Tells when an author has saved something."""

from collections.abc import AsyncIterator, Sequence
from pathlib import Path

import watchfiles

from cardgate.config import CONFIG_FILE, Project
from cardgate.errors import UsageError

_QUIET_MS = 25  # an editor's save is several writes
_LONGEST_BURST_MS = 400


def watched_folders(project: Project, sources: Sequence[Path], out: Path) -> list[Path]:
    """Without a config, the current folder may be anything, such as a home folder, so it is watched only if need be."""
    whole = (project.root / CONFIG_FILE).is_file() or not sources
    own = [project.root] if whole else [project.root / name for name in ("templates", "baselines", "assets")]
    named = [path.resolve() if path.is_dir() else path.parent.resolve() for path in sources]
    folders = [folder for folder in {*own, *named} if folder.is_dir()]
    if any(folder.is_relative_to(out) for folder in folders):
        raise UsageError(f"{out} holds the cards themselves, so it cannot be watched. Choose another with --out.")
    return folders


async def saves(folders: Sequence[Path], out: Path) -> AsyncIterator[set[Path]]:
    usual = watchfiles.DefaultFilter()

    def matters(change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        inside = [path.relative_to(folder).parts for folder in folders if path.is_relative_to(folder)]
        plain = any(not any(part.startswith((".", "~$")) for part in parts) for parts in inside)
        # A log that is being written would never let the preview rest.
        return plain and not path.is_relative_to(out) and path.suffix != ".log" and usual(change, path.name)

    try:
        async for changes in watchfiles.awatch(
            *folders, watch_filter=matters, step=_QUIET_MS, debounce=_LONGEST_BURST_MS, ignore_permission_denied=True
        ):
            yield {Path(name) for _, name in changes}
    except OSError as error:
        cure = "Set WATCHFILES_FORCE_POLLING=1, and run it again."
        raise UsageError(f"The project's files cannot be watched ({error}). {cure}") from None
