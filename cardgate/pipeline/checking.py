"""Measures again what is on disk, trusting no stored verdict. No browser, no network, and nothing is written."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from cardgate.config import Project
from cardgate.errors import UnverifiedError, UsageError
from cardgate.gate import unmeasured
from cardgate.gate.decide import conclude
from cardgate.pipeline import images
from cardgate.pipeline.judging import Judging
from cardgate.pipeline.workers import spread
from cardgate.results import CardResult, Document, Report
from cardgate.store import out as store
from cardgate.store.manifest import Manifest


def check(project: Project, paths: Sequence[Path], *, size: str = "", jobs: int | None = None) -> Report:
    """Each path is an output folder, a report, an image, or a folder of images. `size` is for the images."""
    cards: list[CardResult] = []
    documents: list[Document] = []
    notes: list[str] = []
    shards, pictures = [], []
    for path in dict.fromkeys(paths):
        if not path.exists():
            raise UsageError(f"{path} does not exist. Run `cardgate render`, or name an output folder or images.")
        if path.is_dir() and store.is_output(path):
            try:
                manifest = store.read_manifest(path)
            except UnverifiedError as error:
                cards.append(unmeasured.unreadable(str(path), str(error)))
                continue
            shards.append(manifest.shard)
            cards += _folder(project, path, manifest, jobs)
            documents += [document for post in manifest.posts for document in post.documents]
        elif path.is_dir() or path.suffix.lower() in images.SUFFIXES:
            pictures += images.find_images(path) if path.is_dir() else [path]
        elif path.suffix.lower() == ".json":
            from cardgate.pipeline.auditing import audit

            report = audit(project, path, jobs)
            cards += report.cards
            documents += report.documents
            notes += report.notes
        else:
            raise UsageError(
                f"{path} is not an image, a report or a folder. For HTML or a deck, use `cardgate render`."
            )
    if pictures:
        results, note = images.check_images(project, pictures, size, jobs)
        cards += results
        notes.append(note)
    cards += _missing_shards(shards)
    return conclude(cards, documents, notes if cards else (f"There are no cards in {', '.join(map(str, paths))}.",))


def _folder(project: Project, out: Path, manifest: Manifest, jobs: int | None) -> list[CardResult]:
    judging = Judging(project, out, writing=False)
    alone = spread(judging.alone, [entry for post in manifest.posts for entry in post.entries], jobs)
    cards = []
    for post in manifest.posts:
        cards += (
            [unmeasured.bad_input(post.bad)]
            if post.bad
            else judging.together(list(islice(alone, len(post.entries))))[0]
        )
        for document in post.documents:
            if not store.intact(out, document.file):
                reason = f"{out / document.file.path} is missing or has changed. Render the post again."
                cards.append(unmeasured.unreadable(document.file.path, reason))
    return cards


def _missing_shards(shards: list[tuple[int, int] | None]) -> list[CardResult]:
    """One shard may be checked alone. Several are taken as the whole archive."""
    given = {shard for shard in shards if shard}
    if len(given) < 2:
        return []
    missing = sorted({(which, count) for _, count in given for which in range(1, count + 1)} - given)
    return [
        unmeasured.unreadable(f"shard {a}/{b}", f"Shard {a}/{b} is missing. Name its folder too.") for a, b in missing
    ]
