"""A project's templates, each with its fields and about how much they hold."""

import asyncio
import re

from msgspec import Struct
from msgspec.structs import replace

from cardgate import capacity, decks
from cardgate.cures.bench import Bench
from cardgate.intent import load_posts
from cardgate.model.cards import Post, Size, Slide
from cardgate.model.errors import InputError
from cardgate.render.library import Unfilled
from cardgate.starter import STARTER

_ANY_SIZE = Size(1080, 1350)
_FILLER = "Some words"


class Field(Struct, frozen=True):
    name: str
    required: bool
    example: str
    characters: int | None  # None where it is not prose, or could not be measured


class Template(Struct, frozen=True, omit_defaults=True):
    name: str
    size: str = ""
    fields: tuple[Field, ...] = ()
    problem: str = ""


async def templates(bench: Bench, only: str = "") -> list[Template]:
    """Each is measured on a slide of the project's that uses it, or else on a sample."""
    project, renderer = bench.job.project, bench.job.renderer
    blank = Post(
        "example", "example", project.root / "cards/example", project.root, (Slide(frame=project.config.frame),)
    )
    posts = await asyncio.to_thread(
        lambda: [*load_posts(project, None, renderer), *decks.load([STARTER / "cards"], project)]
    )
    examples: dict[str, Post] = {}
    for post in (post for post in posts if isinstance(post, Post) and post.html is None):
        for number, slide in enumerate(post.slides, 1):
            name = post.template_of(number)
            if post.root == project.root or _is_shipped(name, bench):
                examples.setdefault(name, replace(post, template=name, slides=(slide,), baseline=False))
    names = [name for name in renderer.library.names(blank) if only in ("", name)]
    return await asyncio.gather(
        *(_described(bench, replace(blank, template=name), examples.get(name)) for name in names)
    )


def _is_shipped(name: str, bench: Bench) -> bool:
    own = list((bench.job.project.root / "templates").glob(f"{name}.*"))
    return all(file.read_bytes() == (STARTER / f"templates/{name}.html").read_bytes() for file in own)


async def _described(bench: Bench, blank: Post, example: Post | None) -> Template:
    renderer = bench.job.renderer
    try:
        required = _required(blank, bench)
        post = example or replace(blank, slides=(replace(blank.slides[0], fields=dict.fromkeys(required, _FILLER)),))
        names, values = renderer.library.typeable(blank, 1), post.slides[0].fields
        size = renderer.pages(post)[0].card.size
    except InputError as error:
        return Template(blank.template, problem=str(error))
    post = replace(post, sizes=(str(size),))
    rooms = await asyncio.gather(*(capacity.room(bench, post, 1, name) for name in names))
    fields = (
        Field(name, name in required, value if isinstance(value := values.get(name, ""), str) else "", room)
        for name, room in zip(names, rooms, strict=True)
    )
    return Template(blank.template, str(size), tuple(sorted(fields, key=lambda field: not field.required)))


def _required(blank: Post, bench: Bench) -> list[str]:
    try:
        bench.job.renderer.library.fill(blank, 1, _ANY_SIZE)
    except Unfilled as error:
        return [re.split(r"[.\[]", field)[0] for field in error.absent]
    return []
