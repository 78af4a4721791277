"""Shares captures out over browsers, and starts each one only when there is work for it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING, TypeVar

from cardgate.capture.machine import Machine
from cardgate.capture.process import BrowserProcess, sweep_profiles
from cardgate.model.errors import LateError, UnverifiedError

if TYPE_CHECKING:
    from cardgate.capture.browser import Browser

T = TypeVar("T")

_TABS_PER_CORE = 3  # a tab spends most of its time waiting for a frame
_MOST_TABS = 24
# A browser encodes every screenshot on one thread, so a long run is given more of them.
_TABS_PER_BROWSER = 3
_CAPTURES_PER_LAUNCH = 24


class BrowserPool:
    def __init__(self, cores: int) -> None:
        self.tabs = min(_TABS_PER_CORE * cores, _MOST_TABS)
        self._seats = asyncio.Semaphore(self.tabs)
        self._alone = asyncio.Lock()
        self._browsers: list[Browser] = []
        self._captures = 0

    async def run(self, machine: Machine, work: Callable[["Browser"], Awaitable[T]]) -> T:
        with suppress(LateError):
            async with self._seats:
                self._captures += 1
                return await work(self._least_busy(machine))
        # Load alone must never hold a card, so a late one is given every seat.
        async with self._alone, AsyncExitStack() as seats:
            await asyncio.gather(*(seats.enter_async_context(self._seats) for _ in range(self.tabs)))
            return await work(self._least_busy(machine))

    async def warm_up(self, machine: Machine) -> None:
        with suppress(UnverifiedError):  # the first capture will say why
            await self._least_busy(machine).warm_up()

    def close(self) -> None:
        while self._browsers:
            self._browsers.pop().close()
        sweep_profiles()

    def _least_busy(self, machine: Machine) -> "Browser":
        if not machine.browser:
            raise UnverifiedError(machine.problem)
        # A browser keeps the fonts that it started with.
        for stale in [each for each in self._browsers if not each.suits(machine) and not each.busy]:
            self._browsers.remove(stale)
            stale.close()
        browsers = [each for each in self._browsers if each.suits(machine)]
        wanted = min(self.tabs // _TABS_PER_BROWSER, 1 + self._captures // _CAPTURES_PER_LAUNCH)
        if len(browsers) < wanted and all(each.busy for each in browsers):
            process = BrowserProcess(machine.browser, machine.timezone)
            from cardgate.capture.browser import Browser  # the protocol's bindings load while the browser starts

            browsers.append(Browser(machine, process))
            self._browsers.append(browsers[-1])
        return min(browsers, key=lambda each: each.busy)
