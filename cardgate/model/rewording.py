"""A slide's words by field, and a copy of its post with other words in them. No file is touched."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from cardgate.model.cards import Post, Slide, rewritten
from cardgate.model.errors import InputError

_CAPTION = "caption"
_OF_A_SLIDE = re.compile(r"slides\[(\d+)\]\.(.+)")


def words_of(post: Post, number: int) -> dict[str, str]:
    """Named as findings name them: "title", "items[2]", "frame.footer". A ready page has none."""
    if post.html is not None:
        return {}
    words: dict[str, str] = {}
    slide = post.slides[_index(post, number)]
    for name, value in slide.fields.items():
        rewritten(value, name, words.setdefault)
    words |= {f"frame.{name}": text for name, text in slide.frame.items()}
    return words | ({_CAPTION: post.caption} if post.caption else {})


def with_field(post: Post, number: int, field: str) -> Post:
    """With that field on the slide, empty if it had none."""
    if field in words_of(post, number) or not field.isidentifier():
        return post
    slides, index = list(post.slides), _index(post, number)
    slides[index] = replace(slides[index], fields=slides[index].fields | {field: ""})
    return replace(post, slides=tuple(slides))


def owner_of(field: str, number: int) -> tuple[int, str]:
    """A card may print another slide's words, as "slides[2].title". That slide's number, and its name for them."""
    other = _OF_A_SLIDE.fullmatch(field)
    return (int(other[1]), other[2]) if other else (number, field)


def reworded(post: Post, number: int, words: Mapping[str, str]) -> Post:
    for field, text in words.items():
        slide, name = owner_of(field, number)
        post = _reworded(post, slide, {name: text})
    return post


def _reworded(post: Post, number: int, words: Mapping[str, str]) -> Post:
    if unknown := sorted(words.keys() - words_of(post, number).keys()):
        raise InputError(f'{post.source} no longer has the field "{unknown[0]}" on this slide. Open the card again.')
    index = _index(post, number)
    own = post.slides[index]

    def slide_with_words(slide: Slide, mine: bool) -> Slide:
        # Frame text that slides share was typed once, so it changes on them all.
        frame = {
            name: words.get(f"frame.{name}", text) if own.frame.get(name) == text else text
            for name, text in slide.frame.items()
        }
        fields = {name: rewritten(value, name, words.get) for name, value in own.fields.items()} if mine else None
        return replace(slide, frame=frame, fields=fields or slide.fields)

    slides = tuple(slide_with_words(slide, at == index) for at, slide in enumerate(post.slides))
    return replace(post, slides=slides, caption=words.get(_CAPTION, post.caption))


def _index(post: Post, number: int) -> int:
    """A selector makes many cards of one slide."""
    return min(number, len(post.slides)) - 1
