"""The starter project: its templates, sample cards and config, and how `init` copies them."""

import functools
import os
import shutil
from pathlib import Path

from cardgate.config import CONFIG_FILE
from cardgate.model.errors import UsageError

_PACKAGED = Path(__file__).parent / "starter_files"
# A wheel carries the files inside the package; a checkout has them at its top.
STARTER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parent.parent

_LARGEST_SAMPLE = 10_000  # bytes
_IGNORED = "out/\n.cardgate/\n"


def init(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files written, and those that were there already and are left alone."""
    _refuse_inside_cards(folder)
    sources = [
        STARTER / CONFIG_FILE,
        *sorted(path for name in ("templates", "cards") for path in (STARTER / name).rglob("*")),
    ]
    written: list[Path] = []
    kept: list[Path] = []
    try:
        for source in filter(Path.is_file, sources):
            target = folder / source.relative_to(STARTER)
            if target.exists() or target.is_symlink():
                kept.append(target)
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
            written.append(target)
        if not os.path.lexists(ignore := folder / ".gitignore"):
            ignore.write_text(_IGNORED)
            written.append(ignore)
    except OSError as error:
        raise UsageError(f"{error.filename} could not be written: {error.strerror}. Choose another folder.") from None
    return written, kept


def is_sample(deck: Path) -> bool:
    """Whether a file is one of the starter's decks, with nothing changed but its spacing."""
    try:
        return (
            deck.suffix == ".yaml"
            and deck.stat().st_size < _LARGEST_SAMPLE
            and tuple(deck.read_bytes().split()) in _samples()
        )
    except OSError:
        return False


@functools.cache
def _samples() -> set[tuple[bytes, ...]]:
    return {tuple(deck.read_bytes().split()) for deck in (STARTER / "cards").glob("*.yaml")}


def _refuse_inside_cards(folder: Path) -> None:
    real = folder.resolve()
    for cards in (real, *real.parents):
        if cards.name == "cards" and (cards.parent / CONFIG_FILE).is_file():
            raise UsageError(
                f"{real} is among the cards of the project {cards.parent}, which would publish the samples as its "
                "own posts. Choose a folder outside cards/."
            )
