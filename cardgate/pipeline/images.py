"""Checks PNG, JPEG and WebP files that have no evidence."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cardgate.config import Project
from cardgate.errors import InputError, UnverifiedError, UsageError
from cardgate.gate import unmeasured
from cardgate.pipeline.workers import spread
from cardgate.results import CardResult, StoredFile
from cardgate.store import files

if TYPE_CHECKING:
    from cardgate.gate.bare import JudgedImage

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")


def find_images(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if name.lower().endswith(SUFFIXES) and not name.startswith(".")]
    return sorted(found)


def check_images(project: Project, paths: Sequence[Path], size: str, jobs: int | None) -> tuple[list[CardResult], str]:
    """Their results, and the note that says how little pixels alone can prove."""
    from cardgate.gate.bare import PIXELS_ONLY, judge_image, judge_siblings

    expected = _expected(project, size)

    def alone(path: Path) -> "JudgedImage | CardResult":
        try:
            data = files.read(path.parent, path.name)
            file = StoredFile(str(path), files.sha256(data), len(data))
            return judge_image(str(path), file, data, project.config.gate, expected)
        except UnverifiedError as error:
            return unmeasured.unreadable(str(path), str(error))

    results, siblings = {}, defaultdict(list)
    for path, judged in zip(paths, spread(alone, paths, jobs), strict=True):
        if isinstance(judged, CardResult):
            results[judged.id] = judged
        else:
            siblings[path.parent, judged.result.viewport].append(judged)
    results |= {result.id: result for images in siblings.values() for result in judge_siblings(images)}
    return [results[str(path)] for path in paths], PIXELS_ONLY


def _expected(project: Project, size: str) -> tuple[int, int] | None:
    if not size:
        return None
    from cardgate.render.sizes import Sizes

    try:
        return Sizes(project.config).one(size).pixels
    except InputError as error:
        raise UsageError(f"--size: {error}") from None
