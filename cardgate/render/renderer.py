"""One post to its pages."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cardgate.cards import Card, Page, Post, Size, Slide
from cardgate.config import Project
from cardgate.errors import InputError
from cardgate.render.drafts import Draft, Source
from cardgate.render.meta import check_allowances, read_meta
from cardgate.render.sizes import Sizes, checked_option, split_sizes

if TYPE_CHECKING:
    from cardgate.render.library import Library

# The window for a page whose selected element gives the size.
_OPEN_VIEWPORT = Size(1920, 1920)


class Renderer:
    """Remembers templates and sizes, so make a new one after a file changes. `size` and `selector` are fallbacks."""

    def __init__(self, project: Project, *, size: str = "", selector: str = "") -> None:
        self._project = project
        self._size = checked_option(project.config, size)
        self._selector = selector
        self._resolve = functools.cache(Sizes(project.config).resolve)
        self._last_size: dict[str, Size] = {}

    def pages(self, post: Post) -> list[Page]:
        """Size by size, slides in order. Raises InputError."""
        if not post.slides:
            raise InputError(f"{_place(post)}: there are no slides. Add at least one.")
        with _placed(post):
            source = self._library.source(post) if post.html is None else _ready(post)

        # A template is given its size but also states it. Drafting at the size it had last time settles both.
        guess = self._last_size.get(source.name, _OPEN_VIEWPORT)
        first = self._draft(post, 1, guess)
        meta = read_meta(first.html)
        selector = meta.get("card-selector") or self._project.config.template(source.name).selector or self._selector
        if selector and len(post.slides) > 1:
            raise InputError(
                f'{_place(post)}: the selector "{selector}" makes a slide of each match, but the post has '
                f"{len(post.slides)} slides of its own. Drop the selector, or give each slide its own post."
            )
        own = split_sizes(meta.get("card-size") or self._size)
        scale, carousel = meta.get("card-scale", ""), bool(selector) or len(post.slides) > 1
        with _placed(post):
            targets = self._resolve(post.sizes, own, scale, carousel, _OPEN_VIEWPORT if selector else None)
        self._last_size[source.name] = next(iter(targets))

        pages: list[Page] = []
        for size, (target, sized) in targets.items():
            for number, slide in enumerate(post.slides, 1):
                draft = first if (number, size) == (1, guess) else self._draft(post, number, size)
                card = Card(
                    post=post.id,
                    source=post.source,
                    size=size,
                    number=number,
                    count=len(post.slides),
                    row=slide.row,
                    template=source.name,
                    target=target,
                    date=post.date,
                    caption=post.caption,
                    alt=slide.alt,
                    printed=draft.printed,
                    frame=slide.frame,
                    baseline=post.baseline,
                    reference=self._reference(post, slide),
                    notes=draft.notes + (self._unused(post, number) if len(pages) < len(post.slides) else ()),
                )
                pages.append(Page(card, draft.html, source.folders, source.roots, selector, sized, slide.steps))
        return pages

    @functools.cached_property
    def _library(self) -> "Library":
        from cardgate.render.library import Library

        return Library(self._project)

    def _draft(self, post: Post, number: int, size: Size) -> Draft:
        with _placed(post, number):
            draft = self._library.draft(post, number, size) if post.html is None else Draft(post.html)
            check_allowances(draft.html)
        return draft

    def _unused(self, post: Post, number: int) -> tuple[str, ...]:
        with _placed(post, number):
            return self._library.unused(post, number) if post.html is None else ()

    def _reference(self, post: Post, slide: Slide) -> str:
        return os.path.relpath(post.path.parent / slide.reference, self._project.root) if slide.reference else ""


def _ready(post: Post) -> Source:
    return Source(post.id, (post.path.parent,), (post.root,))


@contextmanager
def _placed(post: Post, number: int | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{_place(post, number)}: {error}") from None


def _place(post: Post, number: int | None = None) -> str:
    if post.html is not None:
        return post.source
    row = post.slides[(number or 1) - 1].row if post.slides else None
    if row is not None:
        return f'{post.source} row {row}, post "{post.id}"'
    return f'{post.source}, post "{post.id}"' + (f", slide {number}" if number else "")
