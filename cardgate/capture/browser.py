"""One browser and its tabs. Whatever goes wrong in it costs at most the card concerned."""

import asyncio
import platform
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeAlias, TypeVar

from mycdp import browser

from cardgate.capture.assets import Assets
from cardgate.capture.card import capture_card, try_layouts
from cardgate.capture.connection import Connection, Gone, ProtocolError
from cardgate.capture.installed import OLDEST_VERSION, how_to_install
from cardgate.capture.machine import Machine
from cardgate.capture.process import LOCALE, PIXEL_SWITCHES, BrowserProcess
from cardgate.capture.recipe import Recipe
from cardgate.capture.tab import COLOR_SCHEME, Tab
from cardgate.model.errors import LateError, UnverifiedError
from cardgate.model.evidence import Environment, Evidence
from cardgate.model.trials import Proposal, Question
from cardgate.store.files import sha256

T = TypeVar("T")
_Work: TypeAlias = Callable[[Tab, Environment], Awaitable[tuple[T, bool]]]  # and whether the page came to rest

_LAUNCH_SECONDS = 30
_TRIES = 3


class Browser:
    """If its process dies, it starts another. If that will not start, it tries the machine's next browser."""

    def __init__(self, machine: Machine, process: BrowserProcess, tabs: int) -> None:
        self._machine, self._stepped = machine, process.stepped
        self._turn = asyncio.Semaphore(tabs)
        self.busy = 0
        self._launching = asyncio.Lock()
        self._idle: list[Tab] = []
        self._process: BrowserProcess | None = process
        self._running: tuple[Connection, Environment] | None = None
        self._launch_failure = ""

    def suits(self, machine: Machine) -> bool:
        """One that would not start answers for the rest of its job, and a later job tries afresh."""
        return machine is self._machine or (machine.state == self._machine.state and not self._launch_failure)

    async def warm_up(self) -> None:
        async with self._turn:
            connection, _ = await self._connected()
            if not self._idle and not self.busy:
                with suppress(Gone, ProtocolError):
                    self._idle.append(await Tab.open(connection, stepped=self._stepped))

    @property
    def can_rewrite(self) -> bool:
        return any(tab.can_rewrite for tab in self._idle)

    async def capture(self, recipe: Recipe, assets: Assets, deadline: float) -> Evidence:
        async def work(tab: Tab, environment: Environment) -> tuple[Evidence, bool]:
            evidence = await capture_card(tab, recipe, assets, environment)
            return evidence, not recipe.scripted or evidence.observation.survey.settled

        return await self._in_a_tab(work, deadline)

    async def try_layouts(self, recipe: Recipe, assets: Assets, deadline: float, question: Question) -> Proposal:
        async def work(tab: Tab, _: Environment) -> tuple[Proposal, bool]:
            proposal, settled = await try_layouts(tab, recipe, assets, question)
            return proposal, not recipe.scripted or settled

        return await self._in_a_tab(work, deadline)

    async def _in_a_tab(self, work: _Work[T], deadline: float) -> T:
        self.busy += 1
        try:
            async with self._turn:
                return await self._with_retries(work, deadline)
        finally:
            self.busy -= 1

    async def _with_retries(self, work: _Work[T], deadline: float) -> T:
        for attempt in range(1, _TRIES + 1):
            first_try = attempt == 1
            connection, environment = await self._connected()
            try:
                return await self._try(connection, environment, work, deadline, first_try)
            except TimeoutError:
                if self._stepped or await self._responds(connection):
                    break
                self.close()
            except Gone as error:
                # Its tab or the browser may have been killed from outside, through no fault of this card.
                if attempt == _TRIES or not (connection.closed or self._stepped or first_try):
                    raise UnverifiedError(f"{error}. Look for a script that uses too much memory.") from None
            except ProtocolError as error:
                raise UnverifiedError(f"the browser could not capture it: {str(error).rstrip('.')}.") from None
        raise LateError(
            f"it was not ready after {deadline:g} s. Look for an endless script, or a cardReady that never comes true, "
            "or raise `deadline` in cardgate.toml."
        )

    def close(self) -> None:
        if self._running:
            self._running[0].close()
        if self._process:
            self._process.end()
        self._running, self._process, self._idle = None, None, []

    async def _try(
        self, connection: Connection, environment: Environment, work: _Work[T], deadline: float, first_try: bool
    ) -> T:
        self._idle = [tab for tab in self._idle if tab.alive]
        async with asyncio.timeout(_LAUNCH_SECONDS):
            tab = self._idle.pop() if self._idle and first_try else await Tab.open(connection, stepped=self._stepped)
        try:
            async with asyncio.timeout(deadline):
                outcome, at_rest = await work(tab, environment)
        except BaseException:
            # A frame that is never finished would hold up every later one.
            (self if self._stepped else tab).close()
            raise
        # What a script left running could hang or crash the next card.
        if at_rest:
            self._idle.append(tab)
        else:
            tab.close()
        return outcome

    async def _connected(self) -> tuple[Connection, Environment]:
        async with self._launching:
            if self._launch_failure:
                raise UnverifiedError(self._launch_failure)
            if self._running and self._running[0].closed:
                self.close()
            if not self._running:
                self._running = await self._launch()
            return self._running

    async def _launch(self) -> tuple[Connection, Environment]:
        failures = []
        for binary in self._machine.browsers[: 1 if self._stepped else None]:
            self._process = self._process or BrowserProcess(binary, self._machine.timezone, stepped=self._stepped)
            try:
                return await self._greet(self._process)
            except UnverifiedError as error:
                failures.append(f"{binary} {error}.")
                self.close()
        self._launch_failure = " ".join([*failures, how_to_install()])
        raise UnverifiedError(self._launch_failure)

    async def _greet(self, process: BrowserProcess) -> tuple[Connection, Environment]:
        connection = await Connection.over(process.channel)
        try:
            async with asyncio.timeout(_LAUNCH_SECONDS):
                product = (await connection.send(browser.get_version()))[1]
        except (Gone, TimeoutError):
            connection.close()
            raise UnverifiedError(f"did not start: {process.last_words().rstrip('.')}") from None
        if (version := re.search(r"/(\d+)\.", product)) and int(version[1]) < OLDEST_VERSION:
            connection.close()
            raise UnverifiedError(f"is version {version[1]}, and cardgate needs {OLDEST_VERSION} or later")
        settings = sha256(" ".join(PIXEL_SWITCHES).encode())[:16]
        system, machine = platform.system().lower(), platform.machine()
        return connection, Environment(system, machine, product, self._machine.fonts, COLOR_SCHEME, LOCALE, settings)

    @staticmethod
    async def _responds(connection: Connection) -> bool:
        try:
            await asyncio.wait_for(connection.send(browser.get_version()), 5)
        except (Gone, TimeoutError):
            return False
        return True
