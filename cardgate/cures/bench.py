"""The studio as experiments use it, and what is done for each post that is rejected."""

from itertools import groupby

from msgspec.structs import replace

from cardgate.capture.recipe import Recipe
from cardgate.config import template_key
from cardgate.cures import search
from cardgate.job import Job
from cardgate.model.cards import Post
from cardgate.model.errors import InputError
from cardgate.model.results import CardResult
from cardgate.model.trials import Proposal, ProvenCut, Question, Remedy
from cardgate.studio import GatedCard, Studio, gather_all


class Bench:
    def __init__(self, studio: Studio, job: Job) -> None:
        self._studio, self.job, self._config = studio, job, job.project.config

    def recipe(self, post: Post, like: Recipe) -> Recipe:
        card = like.page.card
        pages = self.job.renderer.pages(post, min(card.number, len(post.slides)))
        if not (page := next((each for each in pages if each.card.size == card.size), None)):
            raise InputError("with other words, the template states another size.")
        recipe = Recipe.of(page, self._config, describe=like.describe)
        return recipe.for_match(card.number, card.count) if like.match else recipe

    async def judge(self, recipe: Recipe) -> CardResult:
        return (await self._studio.card(recipe, self.job, shown=False)).checked.card.result

    async def try_layouts(self, recipe: Recipe, question: Question) -> Proposal:
        return await self._studio.try_layouts(recipe, self.job, question)

    async def treated(self, post: Post, cards: list[GatedCard]) -> list[GatedCard]:
        """The same cards: shrunk where that is allowed and enough, or else with the cure that was proved."""
        numbers = sorted(range(len(cards)), key=lambda index: cards[index].recipe.page.card.number)
        slides = [list(group) for _, group in groupby(numbers, lambda index: cards[index].recipe.page.card.number)]
        done = await gather_all([self._slide(post, [cards[index] for index in slide]) for slide in slides])
        by_index = dict(zip(numbers, (card for slide in done for card in slide), strict=True))
        return [by_index[index] for index in range(len(cards))]

    async def _slide(self, post: Post, sizes: list[GatedCard]) -> list[GatedCard]:
        template = sizes[0].recipe.page.card.template
        limits, allowed = self._config.limits(template), self._config.template(template).shrink
        share = allowed if allowed < 1 else search.SUGGESTED_SHRINK
        rejects = {}
        for index, card in enumerate(sizes):
            if reject := await search.examine(self, card.recipe, card.checked.card.result, limits, share):
                if allowed < 1 and (smaller := await search.shrunk(self, reject, allowed)):
                    sizes[index] = await self._studio.card(smaller, self.job)
                else:
                    rejects[index] = reject
        if not rejects:
            return sizes
        # A size that shrinking has saved is no concern of the cure's.
        unshrunk = [card.recipe for card in sizes if not card.recipe.shrinking]
        cuts = await search.proven_cuts(self, post, list(rejects.values()), unshrunk)
        rescued = allowed == 1
        for reject in rejects.values():
            rescued = rescued and bool(await search.shrunk(self, reject, share, only_as_needed=False))
        key = template_key(template)
        for index, reject in rejects.items():
            sizes[index] = _with(
                sizes[index], Remedy(limits, key, _placed_in(reject, cuts), share if rescued else None)
            )
        return sizes


def _placed_in(reject: search.Reject, cuts: tuple[ProvenCut, ...]) -> tuple[ProvenCut, ...]:
    boxes = {(cut.field, cut.element): cut.box for cut in reject.proposal.cuts}
    return tuple(replace(cut, box=boxes.get((cut.field, cut.element))) for cut in cuts)


def _with(card: GatedCard, remedy: Remedy) -> GatedCard:
    checked = replace(card.checked, card=replace(card.checked.card, remedy=remedy))
    return replace(card, stored=replace(card.stored, remedy=remedy), checked=checked)
