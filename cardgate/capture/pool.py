"""Shares captures out over browsers, and starts each one only when there is work for it.

Waiting for frames is most of a capture's time. So a card that needs no frame but its two pictures goes to a stepped
browser, which draws one the moment that it is asked to. Only the headless shell can, and only with one tab.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING, TypeVar

from cardgate.capture.machine import Machine
from cardgate.capture.process import BrowserProcess, sweep_profiles
from cardgate.capture.recipe import Recipe
from cardgate.model.errors import LateError, UnverifiedError

if TYPE_CHECKING:
    from cardgate.capture.browser import Browser

T = TypeVar("T")

_TABS_PER_CORE = 3  # an ordinary tab spends most of its time waiting for a frame
_MOST_TABS = 24
_TABS_PER_BROWSER = 3  # a browser encodes every screenshot on one thread
_MOST_STEPPED = 12
_CAPTURES_PER_LAUNCH = 8  # for each of its tabs


class BrowserPool:
    def __init__(self, cores: int) -> None:
        self.tabs = min(_TABS_PER_CORE * cores, _MOST_TABS)
        self._ordinary = _Lane(self.tabs // _TABS_PER_BROWSER, _TABS_PER_BROWSER, stepped=False)
        self._stepped = _Lane(min(cores, _MOST_STEPPED), 1, stepped=True)
        self._can_step = sys.platform == "linux"
        self._alone = asyncio.Lock()

    def steps(self, machine: Machine, recipe: Recipe | None = None) -> bool:
        is_shell = any("headless" in browser.name for browser in machine.browsers[:1])
        # Scripts wait for frames of their own, and a stepped picture is always the whole window, at 1x.
        ordinary = recipe and (recipe.scripted or recipe.page.selector or recipe.page.card.size.scale > 1)
        return self._can_step and is_shell and not ordinary

    async def run(self, machine: Machine, recipe: Recipe, work: Callable[["Browser"], Awaitable[T]]) -> T:
        lane = self._stepped if self.steps(machine, recipe) else self._ordinary
        with suppress(UnverifiedError if lane is self._stepped else LateError):
            lane.captures += 1
            async with lane.seats:
                return await work(lane.browser_for(machine))
        # Load alone must never leave a card unverified, so a late one is given every seat.
        async with self._alone, AsyncExitStack() as seats:
            await asyncio.gather(
                *(
                    seats.enter_async_context(each.seats)
                    for each in (self._ordinary, self._stepped)
                    for _ in range(each.tabs)
                )
            )
            done = await work(self._ordinary.browser_for(machine))
        if lane is self._stepped:  # the card was not at fault
            self._can_step = False
        return done

    async def warm_up(self, machine: Machine) -> None:
        with suppress(UnverifiedError):  # the first capture will say why
            await (self._stepped if self.steps(machine) else self._ordinary).browser_for(machine).warm_up()

    def close(self) -> None:
        for lane in (self._ordinary, self._stepped):
            while lane.browsers:
                lane.browsers.pop().close()
        sweep_profiles()


class _Lane:
    """Browsers of one kind."""

    def __init__(self, most_browsers: int, tabs_each: int, *, stepped: bool) -> None:
        self._most, self._tabs_each, self._stepped = most_browsers, tabs_each, stepped
        self.tabs = most_browsers * tabs_each
        self.seats = asyncio.Semaphore(self.tabs)
        self.browsers: list[Browser] = []
        self.captures = 0

    def browser_for(self, machine: Machine) -> "Browser":
        if not machine.browsers:
            raise UnverifiedError(machine.problem)
        # A browser keeps the fonts that it started with.
        for stale in [each for each in self.browsers if not each.suits(machine) and not each.busy]:
            self.browsers.remove(stale)
            stale.close()
        browsers = [each for each in self.browsers if each.suits(machine)]
        wanted = min(self._most, 1 + self.captures // (_CAPTURES_PER_LAUNCH * self._tabs_each))
        if len(browsers) < wanted and all(each.busy for each in browsers):
            process = BrowserProcess(machine.browsers[0], machine.timezone, stepped=self._stepped)
            from cardgate.capture.browser import Browser  # the protocol's bindings load while the browser starts

            browsers.append(Browser(machine, process, self._tabs_each))
            self.browsers.append(browsers[-1])
        return min(browsers, key=lambda each: (each.busy, not each.can_rewrite))
