"""Takes one card's image, survey and stencil in a tab."""

import asyncio
import re
from typing import TypeAlias

import msgspec
from msgspec.structs import replace
from mycdp import dom_snapshot

from cardgate.capture.assets import Assets
from cardgate.capture.connection import Json, ProtocolError
from cardgate.capture.encoding import encode, needs_encoding
from cardgate.capture.faults import Inspection, finished_survey
from cardgate.capture.generated import generated_text
from cardgate.capture.recipe import Recipe
from cardgate.capture.steps import perform
from cardgate.capture.tab import Tab
from cardgate.model.cards import MAX_CHARACTERS, Size
from cardgate.model.errors import InputError
from cardgate.model.evidence import EVIDENCE_VERSION, Environment, Evidence, Lettering, Observation, StepOutcome
from cardgate.model.text import letters
from cardgate.model.trials import Proposal, Question
from cardgate.redact import REDACTED
from cardgate.store.files import sha256

_Region: TypeAlias = tuple[float, float, int, int]
_Steps: TypeAlias = tuple[tuple[StepOutcome, ...], tuple[bytes, ...]]  # and the image after each

_ROOM = 800  # around a selected card that did not lay out at its own size
_MOST_PAGES = 10  # that one step leads through
_UNDEFINED_NAME = re.compile(r"ReferenceError: ([\w$]+) is not defined$")
_inspection = msgspec.json.Decoder(Inspection)


async def capture_card(tab: Tab, recipe: Recipe, assets: Assets, environment: Environment) -> Evidence:
    """A script that only lacked a name, such as a tracker's, is harmless if the card is the same when it runs on."""
    evidence = await _capture(tab, recipe, assets, environment)
    seen = evidence.observation
    names = [found[1] for error in seen.survey.errors if (found := _UNDEFINED_NAME.search(error.message))]
    if not names or len(names) < len(seen.survey.errors):
        return evidence
    async with tab.standing_in_for(names):
        again = await _capture(tab, recipe, assets, environment)
    if again.observation.survey.errors or again.image != evidence.image:
        return evidence
    errors = [replace(error, harmless=True) for error in seen.survey.errors]
    return replace(evidence, observation=replace(seen, survey=replace(seen.survey, errors=errors)))


async def _capture(tab: Tab, recipe: Recipe, assets: Assets, environment: Environment) -> Evidence:
    page = recipe.page
    size, region, found, (steps, step_images) = await _laid_out(tab, recipe, assets)
    image = await tab.screenshot(region)
    origin = region[:2] if region else (0, 0)
    options = {"allow": recipe.allow, "masks": recipe.masks, "describe": recipe.describe}
    generated = {}
    if await tab.call("inspect", origin=origin, scale=size.scale, **options):
        generated = generated_text(await tab.raw(dom_snapshot.capture_snapshot([])))
    seen = _inspection.decode(await tab.call("survey", generated=generated, frame=size.pixels))
    stencil = await tab.screenshot(region)

    survey = finished_survey(seen, tab.refused)
    if typed := [step.text for step in page.steps if step.text]:  # any of it may be a secret
        survey = replace(survey, lettering=[_unless_typed(each, typed) for each in survey.lettering])
    if region:
        survey = replace(survey, viewport=region[2:])
    if needs_encoding(image, page.card.target):
        image = await asyncio.to_thread(encode, image, page.card.target)
    loaded = tuple(asset for _, asset in sorted(tab.assets.items()))
    if seen.broken_fonts:
        for asset in loaded:
            if asset.kind == "font" and not asset.url.startswith("/"):
                assets.remote.forget(asset.url)
    source = sha256(page.html.encode())
    observation = Observation(size, survey, environment, source, found["matches"] or 1, loaded, steps, EVIDENCE_VERSION)
    return Evidence(observation, image, stencil, step_images)


async def try_layouts(tab: Tab, recipe: Recipe, assets: Assets, question: Question) -> tuple[Proposal, bool]:
    """Takes no picture. Also says whether the page came to rest."""
    size, region, found, _ = await _laid_out(tab, recipe, assets)
    frame = {"origin": region[:2] if region else (0, 0), "scale": size.scale, "frame": size.pixels}
    answer = await tab.call("tryLayouts", allow=recipe.allow, **frame, **msgspec.structs.asdict(question))
    return msgspec.json.decode(answer, type=Proposal), found["settled"]


def _unless_typed(lettering: Lettering, typed: list[str]) -> Lettering:
    """A page may regroup what was typed, as it does a card number."""
    own = letters(lettering.text)
    echoes = any(letters(text) in own or own in letters(text) for text in typed)
    return replace(lettering, text=REDACTED, missing="") if echoes else lettering


async def _laid_out(tab: Tab, recipe: Recipe, assets: Assets) -> tuple[Size, _Region | None, Json, _Steps]:
    await tab.load(recipe, assets, recipe.page.card.size)
    steps = await _take_steps(tab, recipe)
    found = await _ready(tab, recipe)
    if recipe.page.selector:
        return *await _frame_selection(tab, recipe, assets, found), steps
    return recipe.page.card.size, None, found, steps


async def _settle(tab: Tab, recipe: Recipe, *, stepped: bool = False) -> None:
    """Layout and timers start loads that the load event did not wait for. The page's clock stands still for each."""
    leavings = 0
    while True:
        await tab.answered()
        requests = tab.requests
        try:
            busy = await tab.call("settle", scripted=recipe.scripted, stepped=stepped)
        except ProtocolError:
            if not recipe.page.steps or (leavings := leavings + 1) > _MOST_PAGES:
                raise
            busy = True
            await tab.loaded()  # a step led to another page
        if not busy and tab.requests == requests:
            return
        stepped = False


async def _ready(tab: Tab, recipe: Recipe) -> Json:
    await _settle(tab, recipe)
    if recipe.page.selector:
        await tab.call("select", selector=recipe.page.selector, match=recipe.match)
        await _settle(tab, recipe)  # a slide that was hidden has not loaded its pictures
    found: Json = await tab.call(
        "freeze",
        selector=recipe.page.selector,
        match=recipe.match,
        shrinking=recipe.shrinking,
        mostCharacters=MAX_CHARACTERS,
    )
    # A template's data has been counted already, and its own words may come on top.
    if found["characters"] > MAX_CHARACTERS * (2 if recipe.page.spans else 1):
        raise InputError(
            f"it shows {found['characters']:,} characters, and a card takes {MAX_CHARACTERS:,}. Shorten or split it."
        )
    return found


async def _take_steps(tab: Tab, recipe: Recipe) -> _Steps:
    if not recipe.page.steps:
        return (), ()
    outcomes, images = [], []
    await _settle(tab, recipe)
    for step in recipe.page.steps:
        outcomes.append(await perform(tab, step))
        await _settle(tab, recipe, stepped=True)
        images.append(await tab.screenshot())
    return tuple(outcomes), tuple(images)


async def _frame_selection(tab: Tab, recipe: Recipe, assets: Assets, found: Json) -> tuple[Size, _Region, Json]:
    """The size and region of the selected element, reloading if it needs more room or a higher scale."""
    page, stated = recipe.page, recipe.page.card.size
    if not found["rect"]:
        raise InputError(
            f'the card selector "{page.selector}" matches nothing that can be shown. Correct the selector.'
        )
    if found["matches"] > 1 and not recipe.splits:
        raise InputError(f'"{page.selector}" matches {found["matches"]} cards on one slide. Give each its own slide.')
    left, top, width, height = map(round, found["rect"])
    size = stated if page.sized else Size(width, height, stated.scale).within_limits()
    # A 540 px card asked for at 1080 is meant for 2x.
    size = next((Size(width, height, n) for n in (2, 3) if (width * n, height * n) == size.pixels), size)
    if size.scale != stated.scale or (width, height) != (size.width, size.height) or min(left, top) < 0:
        roomy = Size(max(size.width, stated.width) + _ROOM, max(size.height, stated.height) + _ROOM, size.scale)
        await tab.load(recipe, assets, roomy)
        await _take_steps(tab, recipe)
        found = await _ready(tab, recipe)
        left, top, width, height = map(round, found["rect"] or (0, 0, 0, 0))
    Size(width, height, size.scale).within_limits()
    return size, (left, top, width, height), found
