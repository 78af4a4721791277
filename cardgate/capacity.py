"""`capacity`: how much each text field of the decks' templates holds, found by trying it through the gate."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from msgspec import Struct
from msgspec.structs import replace

from cardgate.capture.recipe import Recipe
from cardgate.checks.margins import pushed_margin
from cardgate.config import Named, Project
from cardgate.cures import samples, search
from cardgate.cures.bench import Bench
from cardgate.engine import Engine, GatedPost
from cardgate.intent import load_posts
from cardgate.job import Job
from cardgate.model.cards import BadPost, Card, Page, Post, Size
from cardgate.model.errors import InputError, UnverifiedError
from cardgate.model.results import CardResult
from cardgate.model.rewording import reworded, with_field, words_of
from cardgate.model.trials import Fault, Question
from cardgate.store.manifest import StoredCard

CAPACITY_VERSION = 1
MOST = 2000  # characters that are tried

_TRIED = (120, 500, MOST)
_NEAR = 0.95
_SPARE = 0.93  # of the tightest sample, for prose that wraps worse than any of them
_STRESSES = {"empty": "no text", "long_word": "one long word", "cjk": "CJK copy", "right_to_left": "right-to-left copy"}
_CJK_WIDTH = 2  # Latin letters


class Capacity(Struct, frozen=True):
    template: str
    size: str
    field: str
    characters: int
    breaks_first: str  # a check's id; empty if the most that was tried passed
    survives: dict[str, bool | None]  # None: the field is required, so it is never empty


class Capacities(Struct, frozen=True):
    schema_version: int
    capacities: list[Capacity]
    notes: list[str]


@dataclass(frozen=True)
class _Slide:
    post: Post
    stored: StoredCard
    passed: bool

    @property
    def words(self) -> dict[str, str]:
        return _printed_words(self.post, self.stored.card)

    def cured(self) -> "_Slide | None":
        if self.passed or not (self.stored.remedy and self.stored.remedy.cuts):
            return self if self.passed else None
        words = {cut.field: cut.text[: cut.characters] for cut in self.stored.remedy.cuts}
        return _Slide(reworded(self.post, self.stored.card.number, words), self.stored, False)


def measure(project: Project, paths: Named, *, size: str = "", jobs: int | None = None) -> Capacities:
    job, notes = Job(project, size=size), []
    posts = {post.id: post for post in load_posts(project, paths, job.renderer)}
    groups: dict[tuple[str, Size], list[_Slide]] = defaultdict(list)
    with Engine(jobs) as engine:
        decks = [post for post in posts.values() if not isinstance(post, Post) or post.html is None]
        for gated in _gate_the_fullest(engine, decks, job):
            post = posts[gated.stored.id]
            if gated.stored.bad or not isinstance(post, Post):
                notes.append(gated.results[0].findings[0].message)
                continue
            for stored, result in zip(gated.stored.entries, gated.results, strict=True):
                if stored.failure and not job.machine.browsers:
                    raise UnverifiedError(stored.failure)
                groups[stored.card.template, stored.card.size].append(_Slide(post, stored, result.verdict == "pass"))
        searches = {
            (template, pixels, field): engine.experiment(job, _Field(field, slides).measure)
            for (template, pixels), slides in groups.items()
            for field in dict.fromkeys(name for slide in slides for name in slide.words)
        }
        found = {key: future.result() for key, future in searches.items()}
    notes += [
        f"{template} at {pixels}: {field} was not measured, since no slide passes with prose in it."
        for (template, pixels, field), capacity in found.items()
        if not capacity
    ]
    if not found:
        notes.append("There is no field to measure. Name a deck whose posts use a template.")
    return Capacities(CAPACITY_VERSION, list(filter(None, found.values())), notes)


def _gate_the_fullest(engine: Engine, posts: list[Post | BadPost], job: Job) -> list[GatedPost]:
    """For each field, only the fullest slide that passes and the longest value that does have a say."""
    rankings: dict[object, list[tuple[tuple[int, ...], Card]]] = defaultdict(list)
    wanted = {post.id for post in posts}
    for post in (each for each in posts if isinstance(each, Post)):
        with suppress(InputError):  # the engine will report it
            pages = job.renderer.pages(post)
            if any(page.selector for page in pages):  # only a capture tells its slides and their size
                continue
            wanted.remove(post.id)
            for card in (page.card for page in pages):
                for field, text in (words := _printed_words(post, card)).items():
                    rankings[card.template, card.size, field, "fullest"].append((_fullness(words), card))
                    rankings[card.template, card.size, field, "longest"].append(((len(text),), card))
    queues = [[card for _, card in sorted(each, key=itemgetter(0), reverse=True)] for each in rankings.values()]
    gated: dict[str, GatedPost] = {}
    depth = 1
    while wanted or queues:
        wanted |= {card.post for queue in queues for card in queue[:depth] if card.post not in gated}
        for done in engine.gate_all([post for post in posts if post.id in wanted], job):
            gated[done.stored.id] = replace(done, contents={})
        passed = {result.id for done in gated.values() for result in done.results if result.verdict == "pass"}
        queues = [queue for queue in queues if queue[depth:] and passed.isdisjoint(card.id for card in queue[:depth])]
        wanted, depth = set(), 4 * depth
    return [gated[post.id] for post in posts if post.id in gated]


def _printed_words(post: Post, card: Card) -> dict[str, str]:
    """What was typed for each field that is printed."""
    return {name: text for name, text in words_of(post, card.number).items() if name in card.printed}


def _fullness(words: dict[str, str]) -> tuple[int, int]:
    return len(words), sum(map(len, words.values()))


async def room(bench: Bench, post: Post, number: int, field: str) -> int | None:
    """About how long one field of one slide may be, if its words go on as prose. None if length is not what fails it.

    It is quick, since it takes the layout's word and proves nothing.
    """
    typed = words_of(post, number).get(field, "").strip()
    text = samples.of_length(f"{typed} ".lstrip() + samples.of_length(samples.PROSE[0], MOST), MOST)
    config = bench.job.project.config

    async def fitting(page: Page) -> int | None:
        recipe = Recipe.of(page, config, describe=False)
        whole = Fault((0, 0, *page.card.size.pixels), "", blind=False)
        margin = pushed_margin(config.limits(page.card.template)) * page.card.size.scale
        cuts = (await bench.try_layouts(recipe, Question((whole,), margin, 100, field))).cuts
        return cuts[0].likely if cuts else None

    try:
        pages = bench.job.renderer.pages(reworded(with_field(post, number, field), number, {field: text}), number)
        limits = await asyncio.gather(*(fitting(page) for page in pages if field in page.card.printed))
    except InputError:
        return None
    return min(filter(None, limits), default=None)


class _Field:
    """One field of one template at one size."""

    def __init__(self, name: str, slides: list[_Slide]) -> None:
        self._name = name
        self._passing = [slide for slide in slides if slide.passed]
        usable = [slide for slide in self._passing if name in slide.words]
        usable = usable or [cured for slide in slides if name in slide.words and (cured := slide.cured())]
        self._fullest = max(usable, key=lambda slide: _fullness(slide.words), default=None)

    async def measure(self, bench: Bench) -> Capacity | None:
        if not self._fullest:
            return None
        card = self._fullest.stored.card
        try:
            trials = _Trials(bench, self._fullest, self._name)
            await trials.lengthen_others(self._passing)
            limits = await asyncio.gather(*map(trials.longest, samples.PROSE))
            characters, breaks = min(limits)
            characters = math.ceil(characters * _SPARE) if breaks else characters
            if not characters:
                return None
            return Capacity(
                card.template, str(card.size), self._name, characters, breaks, await trials.survivals(characters)
            )
        except InputError:  # the template takes it for a number, a date or the like
            return None


class _Trials:
    def __init__(self, bench: Bench, slide: _Slide, field: str) -> None:
        self._bench, self._field, self._card = bench, field, slide.stored.card
        self._words = slide.words
        pages = [
            each for each in bench.job.renderer.pages(slide.post) if each.card.size == self._card.size or not each.sized
        ]
        # Other words would only differ from an approved picture.
        self._post = replace(
            slide.post, baseline=False, slides=tuple(replace(each, reference="") for each in slide.post.slides)
        )
        page = next((each for each in pages if each.card.number == self._card.number), pages[0])
        self._like = Recipe.of(
            page, bench.job.project.config, describe=bench.job.checker.baselines.needs_styles(page.card)
        )

    async def lengthen_others(self, passing: list[_Slide]) -> None:
        """To the longest that each has on any slide that passes, as far as those pass together."""
        for name, own in self._words.items():
            longest = max((slide.words.get(name, "") for slide in passing), key=len, default="")
            if name != self._field and len(longest) > len(own):
                longer = reworded(self._post, self._card.number, {name: longest})
                if (await self._bench.judge(self._bench.recipe(longer, self._like))).verdict == "pass":
                    self._post = longer

    async def longest(self, sample: str) -> tuple[int, str]:
        """How many characters of it pass, and the check that then fails."""
        for characters in _TRIED:
            if (result := await self._judge(samples.of_length(sample, characters))).verdict != "pass":
                break
        else:
            return MOST, ""
        post = self._with(samples.of_length(sample, characters))
        recipe, limits = (
            self._bench.recipe(post, self._like),
            self._bench.job.project.config.limits(self._card.template),
        )
        reject = await search.examine(self._bench, recipe, result, limits, 1, self._field)
        cuts = await search.proven_cuts(self._bench, post, [reject], [recipe], _NEAR) if reject else ()
        good = (
            cuts[0].characters
            if cuts
            else await search.longest(0, characters, _NEAR, lambda most: self._passes(samples.of_length(sample, most)))
        )
        just_over = await self._judge(samples.of_length(sample, int(good / _NEAR) + 2))
        return good, next(each.check for each in (*just_over.results, *result.results) if each.outcome != "pass")

    async def survivals(self, characters: int) -> dict[str, bool | None]:
        try:
            empty: bool | None = await self._passes("")
        except InputError:
            empty = None
        return {
            "empty": empty,
            "long_word": await self._passes(samples.LONG_WORD[:characters]),
            "cjk": await self._passes(samples.of_length(samples.CJK, max(1, characters // _CJK_WIDTH))),
            "right_to_left": await self._passes(
                samples.of_length(samples.RIGHT_TO_LEFT, max(1, characters // _CJK_WIDTH))
            ),
        }

    def _with(self, text: str) -> Post:
        return reworded(self._post, self._card.number, {self._field: text})

    async def _judge(self, text: str) -> CardResult:
        return await self._bench.judge(self._bench.recipe(self._with(text), self._like))

    async def _passes(self, text: str) -> bool:
        return (await self._judge(text)).verdict == "pass"


def lines(found: Capacities) -> Iterator[str]:
    for (template, size), fields in groupby(found.capacities, lambda each: (each.template, each.size)):
        yield f"{template} at {size}"
        for each in fields:
            limit = f"then {each.breaks_first} fails" if each.breaks_first else "or more"
            weak = [_STRESSES[name] for name, survives in each.survives.items() if survives is False]
            yield f"  {each.field:<16} {each.characters:>5} characters, {limit}" + (
                f"; it breaks with {', '.join(weak)}" if weak else ""
            )
    yield from found.notes
