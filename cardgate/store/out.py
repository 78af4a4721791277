"""The output folder: images, evidence, the report and the manifest that ties them together."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from cardgate.cards import EXTENSIONS, Card, file_name
from cardgate.errors import UnverifiedError, UsageError
from cardgate.evidence import Evidence, Observation
from cardgate.results import CardResult, Report, StoredFile
from cardgate.store import files
from cardgate.store.manifest import MANIFEST_VERSION, Capture, Manifest

MANIFEST = "manifest.json"
REPORT = "report.json"
PAGE = "index.html"

LISTING_LIMIT = 1_000_000_000  # the manifest and the report grow with the number of cards
_observation = msgspec.json.Decoder(Observation)


class _Version(msgspec.Struct):
    cardgate_manifest: int


def stem(card: Card) -> str:
    return f"{file_name(card.post)}/{card.number:02}-{card.size}"


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Makes the folder, and waits until no other run is writing there."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        folder = os.open(out, os.O_RDONLY)
    except OSError as error:
        raise UsageError(f"{out} cannot be the output folder: {error.strerror}. Choose another with --out.") from None
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def read_manifest(out: Path) -> Manifest:
    data = files.read(out, MANIFEST, LISTING_LIMIT)
    try:
        if (version := msgspec.json.decode(data, type=_Version).cardgate_manifest) > MANIFEST_VERSION:
            raise UnverifiedError(f"{out / MANIFEST} has format {version}, from a later cardgate. Upgrade cardgate.")
        return msgspec.json.decode(data, type=Manifest)
    except msgspec.DecodeError as error:
        raise UnverifiedError(f"{out / MANIFEST} is corrupt or not cardgate's ({error}). Render again.") from None


def is_output(folder: Path) -> bool:
    """Whether cardgate wrote here, even if the manifest has since been lost or damaged."""
    for name, mark in ((MANIFEST, b'{"cardgate_manifest"'), (REPORT, b'"tool":"cardgate ')):
        with suppress(UnverifiedError):
            if mark in files.read(folder, name, LISTING_LIMIT)[:100]:
                return True
    return any(folder.glob("evidence/*/*.stencil.png"))


def claim(out: Path) -> Manifest:
    """The last run's manifest. Refuses a folder where ours would overwrite someone else's files."""
    with suppress(UnverifiedError):
        return read_manifest(out)
    present = [name for name in (MANIFEST, REPORT, PAGE) if os.path.lexists(out / name)]
    if present and not is_output(out):
        raise UsageError(f"{out / present[0]} was not written by cardgate. Move it, or choose another --out.")
    write_manifest(out, Manifest())
    return Manifest()


def write_manifest(out: Path, manifest: Manifest) -> None:
    files.write(out, MANIFEST, msgspec.json.encode(manifest))


def write_report(out: Path, report: Report) -> StoredFile:
    return files.write(out, REPORT, msgspec.json.encode(report) + b"\n")


def last_results(out: Path, manifest: Manifest) -> dict[str, list[CardResult]]:
    """By post. Empty unless the report is the very one that the manifest names."""
    results: dict[str, list[CardResult]] = {}
    if manifest.report:
        with suppress(UnverifiedError, msgspec.DecodeError):
            for card in msgspec.json.decode(
                files.read_verified(out, manifest.report, LISTING_LIMIT), type=Report
            ).cards:
                results.setdefault(card.post, []).append(card)
    return results


def save(out: Path, card: Card, evidence: Evidence, key: str) -> Capture:
    name = stem(card)
    steps = enumerate(evidence.step_images, 1)
    return Capture(
        key,
        files.write(out, f"images/{name}.{EXTENSIONS[card.target.format]}", evidence.image),
        files.write(out, f"evidence/{name}.stencil.png", evidence.stencil),
        files.write(out, f"evidence/{name}.survey.json", msgspec.json.encode(evidence.observation)),
        tuple(files.write(out, f"evidence/{name}.step-{number}.png", image) for number, image in steps),
        evidence.observation.assets,
    )


def load(out: Path, capture: Capture) -> Evidence:
    image, stencil, survey, *steps = (files.read_verified(out, file) for file in capture.files)
    try:
        return Evidence(_observation.decode(survey), image, stencil, tuple(steps))
    except msgspec.DecodeError as error:
        raise UnverifiedError(f"{out / capture.survey.path} is corrupt ({error}). Render the card again.") from None


def intact(out: Path, *stored: StoredFile) -> bool:
    try:
        for file in stored:
            files.read_verified(out, file, max(file.bytes, 1))
    except UnverifiedError:
        return False
    return True


def remove_leftovers(out: Path, before: Manifest, now: Manifest) -> None:
    """Only files that the last run wrote, and that nobody has changed since."""
    kept = {file.path for file in now.files()}
    for file in before.files():
        if file.path not in kept and intact(out, file):
            with suppress(OSError):
                (out / file.path).unlink()
                if file.path.count("/") > 1:
                    (out / file.path).parent.rmdir()
