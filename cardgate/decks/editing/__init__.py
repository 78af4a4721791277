"""A post's words as they are typed in its deck, and that deck with other words in their places.

A trial reads the changed deck as any run would, so it is exactly what saving would give.
"""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cardgate.config import Project
from cardgate.decks import read_drafts
from cardgate.decks.dates import DateReader
from cardgate.decks.drafts import SETTINGS, Draft
from cardgate.decks.editing.documents import Document
from cardgate.decks.editing.holders import Deck, Keys
from cardgate.decks.editing.tables import Table
from cardgate.decks.posts import build, id_of
from cardgate.decks.source import Source
from cardgate.model.cards import BadPost, Post, Value, numbered
from cardgate.model.errors import InputError
from cardgate.store.files import DRAFT_PREFIX, sha256

_NOT_WORDS = {*SETTINGS, "steps", "reference"} - {"caption"}
_OF_THE_POST = ("caption", "captions", "frame")


class Slot(Struct, frozen=True):
    """One text that an author can change. Slides that share it have the same `id` for it."""

    id: str
    field: str
    text: str
    place: str


class Editor:
    def __init__(self, source: Source, post: Post, project: Project, typeable: Sequence[Sequence[str]]) -> None:
        """`typeable` has, for each slide, the fields that it may have besides those that it has."""
        self._source, self._post, self._project = replace(source, body=source.data()), post, project
        self.version = sha256(self._source.data())
        self._drafts = read_drafts(self._source)
        self._index = next((at for at, each in enumerate(self._drafts) if self._is_ours(each)), -1)
        fresh = self._read(self._drafts) if self._index >= 0 else None
        if not isinstance(fresh, Post) or len(fresh.slides) != len(post.slides):
            raise InputError(f"{source.name} has just changed. Open the card again.")
        self._post, self._deck = fresh, self._open(self._source)
        self._targets: dict[str, tuple[Keys, list[int]]] = {}  # by slot: which holders have it
        self.slots = [list(self._slots(number, names)) for number, names in enumerate(typeable, 1)]
        self.savable = not source.remote and source.reader != "workbook"

    def tried(self, words: Mapping[str, str]) -> Post | BadPost:
        """`words` are by slot."""
        return self._read(self._reread(self._edited(words)))

    def save(self, words: Mapping[str, str]) -> None:
        edited, name = self._edited(words), self._source.name
        if not self.savable:
            raise InputError(f"{name} cannot be written from here. Copy the words into it.")
        for at, (before, after) in enumerate(zip(self._drafts, self._reread(edited), strict=True)):
            if at != self._index and _words_in(before) != _words_in(after):
                raise InputError(f"Other posts in {name} share those words through an anchor. Change them in the file.")
        try:
            _replace_file(self._source.path.resolve(), self._source.data(), edited.data(), name)
        except OSError as error:
            raise InputError(f"{name} could not be written: {error.strerror}. Check space and permissions.") from None

    def _is_ours(self, draft: Draft) -> bool:
        with suppress(InputError):
            return id_of(draft, self._source) == self._post.id and not draft.fault
        return False

    def _read(self, drafts: list[Draft]) -> Post | BadPost:
        config = self._project.config
        dates = DateReader((each.typed_date for each in drafts), config.date_order)
        return build(drafts[self._index], self._source, dates, config.frame)

    def _reread(self, edited: Source) -> list[Draft]:
        drafts = read_drafts(edited)
        if len(drafts) != len(self._drafts) or len(drafts[self._index].slides) != len(self._post.slides):
            raise InputError("That would leave the slide's row empty. Remove the row in the file, if that is meant.")
        return drafts

    def _open(self, source: Source) -> Deck:
        if source.reader in ("delimited", "workbook"):
            return Table(source, self._post)
        before = [each for each in self._drafts[: self._index] if not each.slides or each.slides[0].row is None]
        return Document(source, self._post, len(before))

    def _edited(self, words: Mapping[str, str]) -> Source:
        source = self._source
        for slot, text in words.items():
            if slot not in self._targets:
                raise InputError(f"{source.name} no longer has that field. Open the card again.")
            source = (self._deck if source is self._source else self._open(source)).written(*self._targets[slot], text)
        return source

    def _slots(self, number: int, typeable: Sequence[str]) -> Iterator[Slot]:
        slide = self._post.slides[number - 1]
        texts = dict.fromkeys(self._deck.columns(), "") | dict(_leaves(slide.fields, ()))
        texts |= {("frame", name): text for name, text in slide.frame.items()}
        named = {keys[0] for keys in texts}
        texts |= {(name,): "" for name in typeable if name not in named}
        texts |= {("caption",): texts.get(("caption",)) or self._post.caption, ("alt",): slide.alt}
        for keys, text in texts.items():
            if keys[0] in _NOT_WORDS and (len(keys) == 1 or keys[0] == "steps"):
                continue
            holders = self._holders_of(keys, number)
            field = re.sub(r"\.(\d+)(?=\.|$)", r"[\1]", ".".join(keys))
            self._targets[slot := f"{holders[0]} {field}"] = keys, holders
            yield Slot(slot, field, self._deck.text(holders[0], keys) or text, self._deck.place(holders[0], keys))

    def _holders_of(self, keys: Keys, number: int) -> list[int]:
        """Holder 0 is the post, and the others are its slides. What was typed alike on several changes on them all."""
        deck = self._deck
        top = 1 if deck.of_rows else 0
        texts = {at: deck.text(at, keys) for at in range(top, len(self._post.slides) + 1)}
        given = [at for at, text in texts.items() if text or (text is not None and not deck.of_rows)]
        if keys[0] not in _OF_THE_POST:
            return [top if top in given and number not in given and not deck.of_rows else number]
        order = (number, top, *given) if keys[0] != "frame" and deck.of_rows else (number, top)
        first = next((at for at in order if at in given), None)
        return [top] if first is None else [at for at in given if texts[at] == texts[first]]


def _leaves(value: Value, keys: Keys) -> Iterator[tuple[Keys, str]]:
    if isinstance(value, str):
        yield keys, value
        return
    for key, part in value.items() if isinstance(value, dict) else numbered(value):
        yield from _leaves(part, (*keys, str(key)))


def _words_in(draft: Draft) -> object:
    """A new column is empty for the other posts, and so no change to them."""
    values: Value = [draft.settings, draft.frame, [slide.values for slide in draft.slides]]
    return {keys: text for keys, text in _leaves(values, ()) if text}


def _replace_file(path: Path, before: bytes, after: bytes, name: str) -> None:
    """By one rename, so that a run beside this reads the old deck or the new one."""
    status = path.stat()
    if not os.access(path, os.W_OK) or not status.st_mode & 0o222:
        raise InputError(f"{name} is read-only. Copy the words, or change its permissions.")
    descriptor, draft = tempfile.mkstemp(prefix=DRAFT_PREFIX, dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(after)
            file.flush()
            with suppress(PermissionError):
                os.fchown(descriptor, status.st_uid, status.st_gid)
            os.fchmod(descriptor, status.st_mode)
            os.fsync(descriptor)
        if path.read_bytes() != before:
            raise InputError(changed_since(name))
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def changed_since(name: str) -> str:
    return f"{name} has changed since this card was opened, so nothing was saved. Look at it again, then save."
