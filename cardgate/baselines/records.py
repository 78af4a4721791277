"""`baselines/`: approved images with their sidecars, approved footers, and sign-offs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Literal, TypeAlias, TypeVar

import msgspec

from cardgate.checks.standards import Sidecar
from cardgate.config import BASELINES
from cardgate.model.cards import Card, file_name
from cardgate.model.errors import UnverifiedError
from cardgate.model.results import StoredFile
from cardgate.store import files

VERSION = 1

Kind: TypeAlias = Literal["cards", "footers", "sign-offs"]
T = TypeVar("T")


class _Version(msgspec.Struct):
    cardgate_baseline: int


def folder_of(kind: Kind, card: Card) -> str:
    return f"{BASELINES}/{kind}/{file_name(card.template if kind == 'footers' else card.post)}"


def record_of(kind: Literal["cards", "sign-offs"], card: Card) -> str:
    return f"{BASELINES}/{kind}/{card.stem}.json"


def footer_prefix(card: Card) -> str:
    return f"{folder_of('footers', card)}/{card.size}-"


def listing(root: Path, folder: str) -> list[str]:
    """The paths in a folder, relative to the project. No folder is an empty one."""
    try:
        return sorted(f"{folder}/{path.name}" for path in Path(files.inside(root, folder)).iterdir())
    except FileNotFoundError:
        return []
    except OSError as error:
        raise UnverifiedError(f"{root / folder} could not be read: {error.strerror}.") from None


def decode(data: bytes, name: str, kind: type[T]) -> T:
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        if (version := msgspec.json.decode(data, type=_Version).cardgate_baseline) > VERSION:
            raise UnverifiedError(f"{name} has format {version}, from a later cardgate. Upgrade cardgate.")
        record = msgspec.json.decode(data)
        del record["cardgate_baseline"]
        return msgspec.convert(record, kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UnverifiedError(f"{name} is corrupt ({error}). Restore it, or remove it and approve again.") from None


def image_places(sidecar: str, image: StoredFile) -> tuple[str, str]:
    """Where a sidecar's image belongs, and where it waits until the sidecar is in place."""
    path = PurePosixPath(sidecar)
    home = path.with_name(path.stem + PurePosixPath(image.path).suffix)
    return str(home), f"{home.parent}/.{home.name}.{image.sha256[:16]}.next"


@contextmanager
def locked(root: Path, name: str, *, writing: bool) -> Iterator[None]:
    """Holds the folder that `name` is in."""
    path = Path(files.inside(root, name)).parent
    try:
        if writing:
            path.mkdir(parents=True, exist_ok=True)
        with files.locked(path, shared=not writing):
            yield
    except OSError as error:
        raise UnverifiedError(f"{path} could not be used: {error.strerror}. Check its permissions.") from None


def write_record(root: Path, name: str, record: object) -> None:
    _refuse_special(root, name)
    document = {"cardgate_baseline": VERSION, **msgspec.to_builtins(record)}
    files.write(root, name, msgspec.json.format(msgspec.json.encode(document)) + b"\n")


def write_pair(root: Path, name: str, sidecar: Sidecar, image: bytes) -> None:
    """Replacing the sidecar is the one step that changes the baseline: the image that it names is always there."""
    home, waiting = image_places(name, sidecar.image)
    with locked(root, name, writing=True):
        for each in (name, home):
            _refuse_special(root, each)
        files.write(root, waiting, image)
        write_record(root, name, sidecar)
        (root / waiting).replace(root / home)
        for abandoned in (root / home).parent.glob(f".{PurePosixPath(name).stem}.*.next"):
            abandoned.unlink()


def _refuse_special(root: Path, name: str) -> None:
    path = Path(files.inside(root, name))
    if path.exists() and not path.is_file():
        raise UnverifiedError(f"{path} is not a regular file. Remove it.")
