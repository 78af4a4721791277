"""An author's other words for a post: tried through the real gate, measured for room, and saved to its deck."""

import itertools
import threading
import time
from collections import OrderedDict, deque
from typing import Annotated

from msgspec import Meta, Struct

from cardgate import capacity
from cardgate.config.networks import audiences
from cardgate.decks.editing import Editor, Slot, changed_since
from cardgate.decks.source import Source
from cardgate.engine import Engine
from cardgate.intent import with_intent
from cardgate.job import Job
from cardgate.model.captions import length
from cardgate.model.cards import BadPost, Post
from cardgate.model.errors import InputError
from cardgate.report.page import PageData, ShownPost, page_data
from cardgate.store.files import sha256

_KEPT_TRIALS = 4  # for each tab
_KEPT_TABS = 16


class Wording(Struct):
    post: str
    words: dict[str, str] = {}  # by slot
    tab: str = ""
    version: str = ""  # of the deck, as the page last saw it
    slide: Annotated[int, Meta(ge=1)] = 1
    field: str = ""


class Opened(Struct, frozen=True):
    slides: list[list[Slot]] = []
    version: str = ""
    savable: bool = False
    problem: str = ""


class _Reading(Struct, frozen=True):
    """The project as the last run read it."""

    job: Job
    posts: dict[str, Post]
    sources: dict[str, Source]


class Workbench:
    """Safe in any thread."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._reading: _Reading | None = None
        self._editor: tuple[_Reading, str, Editor] | None = None
        self._lock, self._saving = threading.Lock(), threading.Lock()
        self._trials: OrderedDict[str, deque[tuple[int, dict[str, bytes]]]] = OrderedDict()
        self._numbers = itertools.count(time.time_ns() // 1000)

    def follow(self, job: Job, posts: list[Post | BadPost], sources: list[Source]) -> None:
        by_id = {post.id: post for post in posts if isinstance(post, Post) and post.html is None}
        self._reading = _Reading(job, by_id, {source.name: source for source in sources})

    def open(self, post: str) -> Opened:
        if not self._reading or post not in self._reading.posts:
            return Opened()
        try:
            editor = self._editor_of(post)[1]
        except InputError as error:
            return Opened(problem=str(error))
        return Opened(editor.slots, editor.version, editor.savable)

    def try_words(self, wording: Wording) -> PageData:
        """A trial's files stay in memory."""
        job, post = self._reworded(wording)
        gated = self._engine.submit(post, job).result()
        with self._lock:
            number = next(self._numbers)
            self._trials.setdefault(wording.tab, deque(maxlen=_KEPT_TRIALS)).append((number, gated.contents))
            self._trials.move_to_end(wording.tab)
            if len(self._trials) > _KEPT_TABS:
                self._trials.popitem(last=False)
        read, base = gated.contents.__getitem__, f"trials/{number}/"
        return page_data([ShownPost.of(gated.stored, gated.results, job.project.config, read, base)])

    def picture(self, number: int, path: str) -> bytes | None:
        with self._lock:
            return next(
                (files.get(path) for tab in self._trials.values() for each, files in tab if each == number), None
            )

    def room(self, wording: Wording) -> int | None:
        """The most characters that one field can have, with the other words as they are being tried."""
        job, post = self._reworded(wording)
        if isinstance(post, BadPost):
            return None
        number = min(wording.slide, len(post.slides))
        if wording.field.partition(".")[0] in ("alt", "caption", "captions"):
            return _room_at_networks(job, post, wording.field)
        return self._engine.experiment(job, lambda bench: capacity.room(bench, post, number, wording.field)).result()

    def save(self, wording: Wording) -> Opened:
        with self._saving:
            reading, editor = self._editor_of(wording.post)
            if editor.version != wording.version:
                raise InputError(changed_since(reading.posts[wording.post].source))
            editor.save(wording.words)
        return self.open(wording.post)

    def _reworded(self, wording: Wording) -> tuple[Job, Post | BadPost]:
        reading, editor = self._editor_of(wording.post)
        [post] = with_intent([editor.tried(wording.words)], reading.job.project, reading.job.renderer)
        return reading.job, post

    def _editor_of(self, name: str) -> tuple[_Reading, Editor]:
        """Of the deck as it is at this moment."""
        reading, kept = self._reading, self._editor
        if not reading or not (post := reading.posts.get(name)):
            raise InputError(f'The post "{name}" has gone, or its file has a mistake. Open the card again.')
        source, library = reading.sources[post.source], reading.job.renderer.library
        if kept and kept[0] is reading and kept[1] == name and kept[2].version == sha256(source.data()):
            return reading, kept[2]
        typeable = [library.typeable(post, number) for number in range(1, len(post.slides) + 1)]
        editor = Editor(source, post, reading.job.project, typeable)
        self._editor = reading, name, editor
        return reading, editor


def _room_at_networks(job: Job, post: Post, field: str) -> int | None:
    """By the strictest of those that get this text. One may count a link or an emoji in its own way."""
    own = field.partition(".")[2]
    networks = [each for each in audiences(job.project.config) if post.goes_to(each.name)]
    if field != "alt":
        networks = [each for each in networks if (each.name == own if own else each.name not in post.captions)]
    limits = [each.limits.text_limits(each.name) for each in networks]
    limits += [each for page in job.renderer.pages(post, 1) for each in page.card.target.texts]
    if field == "alt":
        return min((each.alt for each in limits if each.alt), default=None)
    caption = post.captions.get(own, post.caption)
    return min(
        (each.caption + len(caption) - length(caption, each.unit) for each in limits if each.caption), default=None
    )
