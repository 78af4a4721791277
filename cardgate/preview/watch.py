"""Tells when an author has saved something."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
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
        plain = _is_plain(path, folders)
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


class Stamp:
    """Tells when one file has changed, by looking."""

    def __init__(self) -> None:
        self._seen: object = None

    def changed(self, path: Path) -> bool:
        try:
            status = path.stat()
            now: object = status.st_ino, status.st_size, status.st_ctime_ns
        except OSError:
            now = None
        changed, self._seen = now != self._seen, now
        return changed


class Outliers:
    """The files that a run has read from outside the watched folders, as through a link."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self._stamps: dict[Path, Stamp] = {}

    def add(self, paths: Iterable[Path], read_since: float) -> None:
        for path in {path.resolve() for path in paths} - self._stamps.keys():
            if not _is_plain(path, self._folders):
                self._stamps[path] = stamp = Stamp()
                with suppress(OSError):
                    if path.stat().st_ctime < read_since:  # or else it may have changed after it was read
                        stamp.changed(path)

    def changed(self) -> bool:
        return bool([path for path, stamp in self._stamps.items() if stamp.changed(path)])


def _is_plain(path: Path, folders: Sequence[Path]) -> bool:
    """In one of the folders, and not hidden or a lock file."""
    inside = [path.relative_to(folder).parts for folder in folders if path.is_relative_to(folder)]
    return any(not any(part.startswith((".", "~$")) for part in parts) for parts in inside)
