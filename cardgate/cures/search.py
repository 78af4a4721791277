"""The longest copy, and the largest type, with which a card passes. The layout proposes, and the gate decides."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from msgspec.structs import replace

from cardgate.capture.recipe import Recipe
from cardgate.causes import OF_LENGTH
from cardgate.checks.margins import pushed_margin
from cardgate.cures.cutting import shortened, text_of
from cardgate.model.cards import Page, Post
from cardgate.model.errors import InputError
from cardgate.model.results import CardResult
from cardgate.model.settings import Limits
from cardgate.model.trials import Cut, Fault, Proposal, ProvenCut, Question, Shrinking

SUGGESTED_SHRINK = 0.7

_NEAR = 0.88  # of the longest that could pass is long enough
_RETREATS = (1, 0.85, 0.4)  # shares of what the layout proposed, tried until one passes
_SHORTEST = 3
_SHRINK_STEPS = (0, 3, 8)  # percentage points under what the layout proposed
_UNEXPLAINED = ("covered", "contrast")


class Bench(Protocol):
    """The engine, as an experiment uses it."""

    def recipe(self, post: Post, like: Recipe) -> Recipe:
        """The same slide and size, of another wording of the post."""

    async def judge(self, recipe: Recipe) -> CardResult: ...

    async def try_layouts(self, recipe: Recipe, question: Question) -> Proposal: ...


@dataclass(frozen=True)
class Reject:
    recipe: Recipe
    proposal: Proposal


async def examine(
    bench: Bench, recipe: Recipe, result: CardResult, limits: Limits, shrink: float, only: str = ""
) -> Reject | None:
    """None unless the length of its copy could be all that is wrong with the card."""
    if result.verdict != "fail" or any(
        each.outcome != "pass" and each.check not in OF_LENGTH for each in result.results
    ):
        return None
    faults = tuple(
        Fault(each.box, each.element, each.check in _UNEXPLAINED)
        for each in result.symptoms
        if each.box and each.priority != "P3"
    )
    question = Question(faults, pushed_margin(limits) * recipe.page.card.size.scale, math.ceil(100 * shrink), only)
    proposal = await bench.try_layouts(recipe, question)
    return Reject(recipe, proposal) if proposal.cuts or proposal.shrinking else None


async def shrunk(bench: Bench, reject: Reject, share: float, *, only_as_needed: bool = True) -> Recipe | None:
    """The card with its guilty text smaller, if it then passes."""
    if not (plan := reject.proposal.shrinking):
        return None
    least = math.ceil(100 * share)
    steps = [max(least, plan.percent - step) for step in _SHRINK_STEPS if only_as_needed]
    for percent in dict.fromkeys([*steps, least]):
        recipe = replace(reject.recipe, shrinking=Shrinking(percent, plan.texts))
        if (await bench.judge(recipe)).verdict == "pass":
            return recipe
    return None


async def proven_cuts(
    bench: Bench, post: Post, rejects: Sequence[Reject], sizes: Sequence[Recipe], near: float = _NEAR
) -> tuple[ProvenCut, ...]:
    """For one slide: `rejects` are the sizes at which it failed, and it must pass at all of `sizes`."""
    number = sizes[0].page.card.number
    cuts = _tightest(rejects)
    texts = {cut: text_of(post, number, cut) for cut in cuts}
    if not cuts or not all(texts.values()):
        return ()
    failed_first = sorted(sizes, key=lambda recipe: all(recipe is not each.recipe for each in rejects))

    async def passes(lengths: dict[Cut, int]) -> bool:
        trial = shortened(post, number, lengths)
        try:
            for like in failed_first:
                if trial == post or (await bench.judge(bench.recipe(trial, like))).verdict != "pass":
                    return False
        except InputError:  # a template may need the whole of a value, such as a date
            return False
        return True

    too_long = {cut: len(text) for cut, text in texts.items()}
    for share in _RETREATS:
        lengths = {cut: max(_SHORTEST, min(int(cut.likely * share), len(texts[cut]) - 1)) for cut in cuts}
        if await passes(lengths):
            break
        if len(cuts) == 1:
            too_long = lengths
    else:
        return ()
    if _only_words_changed(failed_first[0], bench.recipe(shortened(post, number, lengths), failed_first[0])):
        too_long = {
            cut: min(too_long[cut], cut.most + 1 + abs(len(texts[cut]) - len("".join(cut.pieces)))) for cut in cuts
        }
    for cut in cuts:
        lengths[cut] = await longest(lengths[cut], too_long[cut], near, lambda most: passes(lengths | {cut: most}))  # noqa: B023
    return tuple(ProvenCut(cut.field, cut.element, cut.box, texts[cut], lengths[cut]) for cut in cuts)


def _tightest(rejects: Sequence[Reject]) -> list[Cut]:
    cuts: dict[object, Cut] = {}
    for cut in sorted((cut for reject in rejects for cut in reject.proposal.cuts), key=lambda cut: cut.likely):
        cuts.setdefault(cut.field or cut.pieces, cut)
    return list(cuts.values())


async def longest(good: int, bad: int, near: float, passes: Callable[[int], Awaitable[bool]]) -> int:
    """The first try is just far enough to end the search, since the layout is usually right."""
    trial = int(good / near) + 1
    while good < near * (bad - 1):
        if await passes(trial):
            good = trial
        else:
            bad = trial
        trial = max(good + 1, min(bad - 1, math.isqrt(max(good, 1) * bad)))
    return good


def _only_words_changed(before: Recipe, after: Recipe) -> bool:
    """Otherwise a template or a script has laid the shorter copy out in its own way, which the trial did not see."""
    return not before.scripted and (not before.page.spans or _markup(before.page) == _markup(after.page))


def _markup(page: Page) -> list[str]:
    edges = [0, *(edge for _, start, end in page.spans for edge in (start, end)), len(page.html)]
    return [page.html[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
