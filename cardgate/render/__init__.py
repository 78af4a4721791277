"""A post in, pages out: each slide at each size as HTML, in which every printed value still knows its field."""

import functools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from msgspec.structs import replace

from cardgate.checks.registry import ALLOWABLE, not_allowable
from cardgate.config import Project
from cardgate.config.sizes import Sizes, checked_option, split_sizes
from cardgate.model.cards import Card, Page, Place, Post, Size, Slide
from cardgate.model.errors import InputError
from cardgate.model.markup import read_tags
from cardgate.render.library import Library, Origin
from cardgate.render.printing import Filled

T = TypeVar("T")

# The window for a page whose selected element gives the size.
_OPEN_VIEWPORT = Size(1920, 1920)


class Renderer:
    """Remembers templates and sizes, so make a new one after a file changes. `size` and `selector` are fallbacks."""

    def __init__(self, project: Project, *, size: str = "", selector: str = "") -> None:
        self._project = project
        self._size = checked_option(project.config, size)
        self._selector = selector
        self.library = Library(project)
        self._resolve = functools.cache(Sizes(project.config).resolve)
        self._last_size: dict[str, Size] = {}

    def pages(self, post: Post, only: int | None = None) -> list[Page]:
        """Size by size, slides in order, or only the slide of that number. Raises InputError, a line to a mistake."""
        if not post.slides:
            raise InputError(f"{place_of(post)}: there are no slides. Add at least one.")
        try:
            return self._pages(post, only)
        except InputError as error:
            raise InputError("\n".join(self._mistakes(post)) or str(error)) from None

    def _pages(self, post: Post, only: int | None) -> list[Page]:
        origin = self._origin(post, 1)
        # A template is given its size but also states it. Filling it at the size it had last time settles both.
        guess = self._last_size.get(origin.name, _OPEN_VIEWPORT)
        first = self._fill(post, 1, guess)
        meta = read_tags(first.html).meta
        selector = meta.get("card-selector") or self._project.config.template(origin.name).selector or self._selector
        one_page = bool(selector) and len(post.slides) > 1
        if one_page and not self.library.reads_slides(post):
            raise InputError(
                f'{place_of(post)}: the selector "{selector}" makes a slide of each match, but the post has '
                f"{len(post.slides)} slides of its own. Drop the selector, or loop over `slides` in the template."
            )
        own = split_sizes(meta.get("card-size") or self._size)
        scale, carousel = meta.get("card-scale", ""), bool(selector) or len(post.slides) > 1
        with _placed(post):
            targets = self._resolve(
                post.sizes, own, scale, carousel, _OPEN_VIEWPORT if selector else None, post.destinations
            )
        self._last_size[origin.name] = next(iter(targets))

        pages: list[Page] = []
        numbers = [1] if one_page else [only] if only else range(1, len(post.slides) + 1)
        for size, (target, sized) in targets.items():
            for number in numbers:
                slide, origin = post.slides[number - 1], self._origin(post, number)
                filled = first if (number, size) == (1, guess) else self._fill(post, number, size)
                card = Card(
                    post=post.id,
                    source=post.source,
                    size=size,
                    number=number,
                    count=1 if one_page else len(post.slides),
                    row=slide.row,
                    template=origin.name,
                    target=target,
                    date=post.date,
                    caption=post.caption,
                    alt=slide.alt,
                    printed=filled.printed,
                    frame=slide.frame,
                    baseline=post.baseline,
                    reference=self._reference(post, slide),
                    notes=filled.notes + (self._unused(post, number) if len(pages) < len(numbers) and not only else ()),
                    sheet=slide.sheet,
                    places=slide.places | _of_other_slides(post, filled, lambda slide: slide.places),
                    captions=post.captions,
                    allow=slide.allow | _of_other_slides(post, filled, lambda slide: slide.allow),
                    addresses=filled.addresses,
                )
                page = Page(card, filled.html, origin.folders, origin.roots, selector, sized, slide.steps, filled.spans)
                pages.append(replace(page, slides=post.slides) if one_page else page)
        return pages

    def _mistakes(self, post: Post) -> list[str]:
        """Those of every slide. One that the slides share is told once."""
        lines: dict[str, str] = {}
        for number in range(1, len(post.slides) + 1):
            try:
                self._fill(post, number, self._last_size.get(self._origin(post, number).name, _OPEN_VIEWPORT))
            except InputError as error:
                for line in str(error).split("\n"):
                    lines.setdefault(line.removeprefix(place_of(post, number)), line)
        return list(lines.values())

    def _origin(self, post: Post, number: int) -> Origin:
        with _placed(post, number if post.template_of(number) != post.template else None):
            return self.library.origin(post, number) if post.html is None else _ready(post)

    def _fill(self, post: Post, number: int, size: Size) -> Filled:
        with _placed(post, number):
            filled = self.library.fill(post, number, size) if post.html is None else Filled(post.html)
            _check_allowances(filled.html)
        return filled

    def _unused(self, post: Post, number: int) -> tuple[str, ...]:
        with _placed(post, number):
            return self.library.unused(post, number) if post.html is None else ()

    def _reference(self, post: Post, slide: Slide) -> str:
        return os.path.relpath(post.path.parent / slide.reference, self._project.root) if slide.reference else ""


def _ready(post: Post) -> Origin:
    return Origin(post.id, (post.path.parent,), (post.root,))


def _check_allowances(html: str) -> None:
    """A mistyped id would allow nothing, and leave its author wondering why."""
    for check in read_tags(html).allowed if "data-allow" in html.lower() else ():
        if check.lower() not in ALLOWABLE:
            raise InputError(f"data-allow {not_allowable(check)}")


def _of_other_slides(post: Post, filled: Filled, table: Callable[[Slide], dict[str, T]]) -> dict[str, T]:
    """What the slides know of the fields that this card printed through `slides`."""
    if not any(field.startswith("slides[") for field in filled.printed):
        return {}
    return {f"slides[{n}].{key}": each for n, slide in enumerate(post.slides, 1) for key, each in table(slide).items()}


@contextmanager
def _placed(post: Post, number: int | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError("\n".join(f"{place_of(post, number)}: {line}" for line in str(error).split("\n"))) from None


def place_of(post: Post, number: int | None = None) -> str:
    """A post, or one of its slides, for the start of a message."""
    if post.html is not None:
        return post.source
    slide = post.slides[(number or 1) - 1] if post.slides else Slide()
    if slide.row is not None:
        return f'{Place(post.source, slide.sheet, slide.row)}, post "{post.id}"'
    return f'{post.source}, post "{post.id}"' + (f", slide {number}" if number else "")
