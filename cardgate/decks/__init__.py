"""Files and folders in, posts out: YAML, JSON, spreadsheets and ready HTML.

Every value is text as typed. What cannot be read becomes a `BadPost`, and the rest carry on.
Each format's reader gives `Draft`s, and `posts.build` alone decides what a draft means.
"""

import importlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from cardgate.config import Project
from cardgate.decks import walk
from cardgate.decks.dates import DateReader
from cardgate.decks.drafts import Draft, listed
from cardgate.decks.posts import build
from cardgate.decks.source import Source
from cardgate.model.cards import BadPost, Post, id_key
from cardgate.model.errors import InputError


def load(paths: Sequence[Path | str], project: Project) -> list[Post | BadPost]:
    return posts_in(walk.sources(paths, project), project)


def posts_in(sources: Sequence[Source], project: Project) -> list[Post | BadPost]:
    """In the order of the sources, and then of each. No two have the same id."""
    found: list[tuple[Post | BadPost, str | None]] = []  # with where its id is given; None if it gives none
    embedded: set[Path] = set()
    decks = [_read(source) for source in sources]
    for deck in decks:
        if isinstance(deck, list):
            embedded.update(path for draft in deck for path in draft.embeds)
    for source, deck in zip(sources, decks, strict=True):
        if source.path in embedded and not source.named:
            continue
        if isinstance(deck, BadPost):
            found.append((deck, None))
            continue
        dates = DateReader((draft.typed_date for draft in deck), project.config.date_order)
        for draft in deck:
            place = (
                draft.where("post")
                if draft.settings.get("post") or (draft.slides and not (draft.fault and len(deck) > 1))
                else None
            )
            found.append((build(draft, source, dates, project.config.frame), place))
    return _with_distinct_ids(found)


def _read(source: Source) -> list[Draft] | BadPost:
    try:
        if source.problem:
            raise InputError(source.problem)
        drafts = read_drafts(source)
        if not drafts:
            raise InputError(f"{source.name} has no posts. Add one, or start the file's name with _ to skip it.")
    except InputError as error:
        if source.remote and source.problem:
            return BadPost(source.name, source.name, str(error), whole_file=True, unreachable=True)
        return BadPost(source.stem, source.name, str(error), whole_file=True)
    return drafts


def read_drafts(source: Source) -> list[Draft]:
    if not source.reader:
        raise InputError(f"{source.name} is a kind of sheet that cardgate cannot read. Save it as .xlsx or .csv.")
    drafts: list[Draft] = importlib.import_module(f"{__name__}.{source.reader}").read(source)
    return drafts


def _with_distinct_ids(found: list[tuple[Post | BadPost, str | None]]) -> list[Post | BadPost]:
    """Every post that shares an id fails, since nothing says which of them is meant."""
    places: dict[str, list[str]] = defaultdict(list)
    for post, place in found:
        if place is not None:
            places[id_key(post.id)].append(place)
    taken = set(places)
    suffix: dict[str, int] = {}
    posts = []
    for post, place in found:
        key = id_key(post.id)
        if isinstance(post, Post) and len(places[key]) > 1:
            cure = "Give each post its own id under `post`, or rename a file. In a sheet, keep a post's rows together."
            message = f'{place}: the id "{post.id}" is used {len(places[key])} times ({listed(places[key])}). {cure}'
            post = BadPost(post.id, post.source, message, post.date)
        if key in suffix or (place is None and key in taken):
            number = suffix.get(key, 1) + 1
            while id_key(f"{post.id} ({number})") in taken:
                number += 1
            suffix[key] = number
            post = replace(post, id=f"{post.id} ({number})")
        elif place is not None:
            suffix[key] = 1
        taken.add(id_key(post.id))
        posts.append(post)
    return posts
