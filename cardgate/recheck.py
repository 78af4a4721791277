"""`check`: measures again what is on disk, trusting no stored verdict. It needs no browser, and writes nothing."""

import os
from collections.abc import Sequence
from pathlib import Path

from cardgate import gate
from cardgate.audit import audit
from cardgate.checker import Checker
from cardgate.config import Project
from cardgate.config.sizes import Sizes, split_sizes
from cardgate.model.cards import Size
from cardgate.model.errors import InputError, UnverifiedError, UsageError
from cardgate.model.results import Report
from cardgate.store import files
from cardgate.store.export import is_output
from cardgate.store.manifest import read_manifest

_IMAGES = (".png", ".jpg", ".jpeg", ".webp")


def check(project: Project, paths: Sequence[Path], *, size: str = "", jobs: int | None = None) -> Report:
    """Each path is an output folder, a report, an image, or a folder of images. `size` is for the images."""
    reports: list[Report] = []
    shards: set[tuple[int, int]] = set()
    pictures: list[Path] = []
    for path in dict.fromkeys(paths):
        if not path.exists():
            raise UsageError(f"{path} does not exist. Run `cardgate render`, or name an output folder or images.")
        if path.is_dir() and is_output(path):
            reports.append(_check_folder(project, path, jobs, shards))
        elif path.is_dir() or path.suffix.lower() in _IMAGES:
            pictures += _images_in(path) if path.is_dir() else [path]
        elif path.suffix.lower() == ".json":
            reports.append(audit(path, lambda folder: _check_folder(project, folder, jobs, set())))
        else:
            raise UsageError(
                f"{path} is not an image, a report or a folder. For HTML or a deck, use `cardgate render`."
            )
    if pictures:
        reports.append(_check_images(project, pictures, size, jobs))
    cards = [card for report in (*reports, _missing_shards(shards)) for card in report.cards]
    documents = [document for report in reports for document in report.documents]
    notes = [note for report in reports for note in report.notes]
    return gate.conclude(
        cards, documents, notes if cards else (f"There are no cards in {', '.join(map(str, paths))}.",)
    )


def _check_folder(project: Project, out: Path, jobs: int | None, shards: set[tuple[int, int]]) -> Report:
    """If the folder is a shard, it is added to `shards`."""
    try:
        manifest = read_manifest(out)
    except UnverifiedError as error:
        return gate.conclude([gate.unreadable(str(out), str(error))])
    shards.update(filter(None, [manifest.shard]))
    cards = []
    for post, results, _ in Checker(project).recheck(out, manifest.posts, jobs):
        cards += results
        for file in (document.file for document in post.documents if not files.intact(out, document.file)):
            cards.append(
                gate.unreadable(file.path, f"{out / file.path} is missing or has changed. Render the post again.")
            )
    return gate.conclude(cards, [document for post in manifest.posts for document in post.documents])


def _missing_shards(given: set[tuple[int, int]]) -> Report:
    """One shard may be checked alone. Several are taken as the whole archive."""
    expected = {(which, count) for _, count in given for which in range(1, count + 1)} if len(given) > 1 else given
    names = [f"{which}/{count}" for which, count in sorted(expected - given)]
    return gate.conclude(
        [gate.unreadable(f"shard {name}", f"Shard {name} is missing. Name its folder too.") for name in names]
    )


def _images_in(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if name.lower().endswith(_IMAGES) and not name.startswith(".")]
    return sorted(found)


def _check_images(project: Project, paths: list[Path], size: str, jobs: int | None) -> Report:
    from cardgate import images  # only bare images need it

    try:
        [(wanted, (target, stated))] = (
            Sizes(project.config).resolve(split_sizes(size)[:1], (), "", False, Size(1, 1)).items()
        )
    except InputError as error:
        raise UsageError(f"--size: {error}") from None
    return gate.conclude(
        images.check_images(paths, project.config.limits(), wanted.pixels if stated else None, target.max_bytes, jobs),
        notes=[images.PIXELS_ONLY],
    )
