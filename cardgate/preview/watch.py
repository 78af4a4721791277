"""Tells when an author has saved something."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import watchfiles

from cardgate.config import CONFIG_FILE, Project
from cardgate.model.errors import UsageError

_QUIET_MS = 25  # an editor's save is several writes
_LONGEST_BURST_MS = 400


def watched_folders(project: Project, sources: Sequence[Path | str], out: Path) -> list[Path]:
    """Without a config, the current folder may be anything, such as a home folder, so it is watched only if need be."""
    whole = (project.root / CONFIG_FILE).is_file() or not sources
    own = [project.root] if whole else [project.root / name for name in ("templates", "baselines", "assets")]
    named = [path.resolve() if path.is_dir() else path.parent.resolve() for path in sources if isinstance(path, Path)]
    folders = [folder for folder in {*own, *named} if folder.is_dir()]
    if any(folder.is_relative_to(out) for folder in folders):
        raise UsageError(f"{out} holds the cards themselves, so it cannot be watched. Choose another with --out.")
    return folders


def saves(project: Project, folders: Sequence[Path], out: Path) -> Iterator[bool]:
    """True for each burst of saves. It also gives False now and then, the first as soon as the watch has begun."""
    usual, config = watchfiles.DefaultFilter(), project.config
    # What a run writes, whether this one or a `publish` beside it.
    written = [out, *(project.located(each) for each in (config.cache.folder, config.assets.cache))]

    def matters(change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        inside = [path.relative_to(folder).parts for folder in folders if path.is_relative_to(folder)]
        plain = any(not any(part.startswith((".", "~$")) for part in parts) for parts in inside)
        # A log that is being written would never let the preview rest.
        return (
            plain and not any(map(path.is_relative_to, written)) and path.suffix != ".log" and usual(change, path.name)
        )

    try:
        for changes in watchfiles.watch(
            *folders,
            watch_filter=matters,
            step=_QUIET_MS,
            debounce=_LONGEST_BURST_MS,
            rust_timeout=_QUIET_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            yield bool(changes)
    except OSError as error:
        cure = "Set WATCHFILES_FORCE_POLLING=1, and run it again."
        raise UsageError(f"The project's files cannot be watched ({error}). {cure}") from None
