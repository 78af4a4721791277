"""One browser tab: loads a page, answers its requests, and takes pictures."""

import asyncio
import functools
import itertools
import re
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import pybase64
from mycdp import emulation, fetch, headless_experimental, inspector, network, page, runtime, target

from cardgate.capture.assets import DOMAIN, Asset, Assets, address, describe, short_url, without_optional_fonts
from cardgate.capture.connection import Command, Connection, Gone, Json, ProtocolError
from cardgate.capture.process import LOCALE
from cardgate.capture.recipe import Recipe
from cardgate.model.cards import Size
from cardgate.model.errors import InputError
from cardgate.model.evidence import FailedAsset, LoadedAsset

COLOR_SCHEME = "light"

T = TypeVar("T")

_SCRIPTS = (
    "watch",
    "clock",
    "fields",
    "tree",
    "grid",
    "fit",
    "crop",
    "settle",
    "select",
    "context",
    "walk",
    "pictures",
    "lettering",
    "styles",
    "contacts",
    "glyphs",
    "fonts",
    "stencil",
    "elements",
    "strain",
    "trials",
    "survey",
)
_KINDS = {"Image": "image", "Font": "font", "Stylesheet": "stylesheet", "Script": "script", "Document": "page"}
_KINDS |= {"XHR": "data", "Fetch": "data", "Media": "video"}
_AWAITED_KINDS = ("Image", "Font", "Stylesheet", "Script")
_MOST_FRAMES = 20
_MOST_RECHECKED = 40  # files; for more, emptying the cache is quicker
_origins = itertools.count()


@functools.cache
def _page_script() -> str:
    sources = "\n".join((Path(__file__).parent / "page" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return f"if (!window.__cardgate) (() => {{\n{sources}\n}})();"


class Tab:
    def __init__(self, connection: Connection, target_id: target.TargetID, session: str, stepped: bool) -> None:
        self._stepped = stepped
        self._connection, self._target, self._session = connection, target_id, session
        self._size: Size | None = None
        self._url = ""
        self._reusable = False
        self._job: tuple[Recipe, Assets] | None = None
        self._loaded = asyncio.Event()
        self._answers: set[asyncio.Task[None]] = set()
        self._in_flight: set[str] = set()
        self._quiet = asyncio.Event()
        self._cacheable: dict[str, LoadedAsset] = {}
        self.requests = 0
        self.assets: dict[str, LoadedAsset] = {}
        self.refused: list[FailedAsset] = []
        connection.listeners[session] = self._on_event

    @classmethod
    async def open(cls, connection: Connection, *, stepped: bool) -> "Tab":
        creation = target.create_target("about:blank", new_window=True, enable_begin_frame_control=stepped or None)
        target_id = await connection.send(creation)
        tab = cls(
            connection, target_id, await connection.send(target.attach_to_target(target_id, flatten=True)), stepped
        )
        await tab.send(page.enable())  # sent unawaited, it can lose the first load event
        tab.post(inspector.enable())
        tab.post(network.enable(max_total_buffer_size=1, max_resource_buffer_size=1))
        tab.post(page.add_script_to_evaluate_on_new_document(_page_script()))
        tab.post(emulation.set_emulated_media(features=[emulation.MediaFeature("prefers-color-scheme", COLOR_SCHEME)]))
        tab.post(emulation.set_locale_override(LOCALE))
        await tab.send(fetch.enable())
        return tab

    @property
    def alive(self) -> bool:
        return self._session in self._connection.listeners

    def close(self) -> None:
        self._connection.abandon(self._session, "the tab was closed")
        self._connection.post(target.close_target(self._target))

    def post(self, command: Command[Any]) -> None:
        self._connection.post(command, self._session)

    async def send(self, command: Command[T]) -> T:
        return await self._connection.send(command, self._session)

    async def raw(self, command: Command[Any]) -> Json:
        return await self._connection.raw(command, self._session)

    async def call(self, function: str, **options: object) -> Any:
        """Run one of the page script's entry points."""
        expression = f"__cardgate.{function}({msgspec.json.encode(options).decode()})"
        result, error = await self.send(runtime.evaluate(expression, return_by_value=True, await_promise=True))
        if error:
            problem = (result.description or error.text).partition("\n")[0]
            if bad := re.search(r": '(.*)' is not a valid selector", problem):
                raise InputError(f'"{bad[1]}" is not a CSS selector. Correct it in the page, option or config.')
            raise ProtocolError(problem)
        return result.value

    async def screenshot(self, region: tuple[float, float, int, int] | None = None) -> bytes:
        """The viewport, or a region that may lie beyond it."""
        if self._stepped:
            return await self._frame()
        clip = page.Viewport(*region, scale=1) if region else None
        command = page.capture_screenshot(clip=clip, capture_beyond_viewport=bool(clip), optimize_for_speed=True)
        return pybase64.b64decode(await self.send(command), validate=True)

    async def _frame(self) -> bytes:
        """The first frame after a navigation or a change of size may come with no picture."""
        for _ in range(_MOST_FRAMES):
            wanted = headless_experimental.ScreenshotParams("png", optimize_for_speed=True)
            if picture := (await self.raw(headless_experimental.begin_frame(screenshot=wanted))).get("screenshotData"):
                return pybase64.b64decode(picture, validate=True)
        raise ProtocolError("it drew no frame")

    @property
    def can_rewrite(self) -> bool:
        return self._reusable and not self.requests

    async def load(self, recipe: Recipe, assets: Assets, size: Size) -> None:
        if size != self._size:
            self._size = size
            self.post(emulation.set_device_metrics_override(size.width, size.height, size.scale, mobile=False))
        # The renderer may keep decoded fonts and photos, but only while a URL still means the same file.
        if self._cacheable and not await self._cache_holds(recipe, assets):
            self._cacheable, self._reusable = {}, False
            self.post(network.set_cache_disabled(True))  # which empties it
            self.post(network.set_cache_disabled(False))
        # Storage belongs to an origin, so a card with scripts gets one that no other card has had.
        url = f"http://{f'card{next(_origins)}.' if recipe.scripted else ''}{DOMAIN}{address(recipe.page)}"
        # Rewriting a document is cheaper than navigating, but it keeps globals, timers and loaded assets.
        # So it is done only when there have been none.
        reuse = self.can_rewrite and url == self._url
        self._job, self._url, self._reusable = (recipe, assets), url, not recipe.scripted
        self.requests, self.assets, self.refused = 0, {}, []
        if reuse:  # first, or the next card would start out in the stencil's styles
            self.post(runtime.evaluate("__cardgate.reset()"))
        await self._until_loaded(
            page.set_document_content(page.FrameId(self._target), recipe.html) if reuse else page.navigate(url)
        )

    async def _cache_holds(self, recipe: Recipe, assets: Assets) -> bool:
        assert self._job
        before, page = self._job[0].page, recipe.page
        if assets is self._job[1] and (before.folders, before.roots) == (page.folders, page.roots):
            return True
        return len(self._cacheable) <= _MOST_RECHECKED and await assets.unchanged(page, [*self._cacheable.values()])

    @asynccontextmanager
    async def standing_in_for(self, names: Iterable[str]) -> AsyncIterator[None]:
        """Pages that are loaded meanwhile find these names defined."""
        source = f"{msgspec.json.encode(list(names)).decode()}.forEach(__cardgate.standIn)"
        script = await self.send(page.add_script_to_evaluate_on_new_document(source))
        yield
        await self.send(page.remove_script_to_evaluate_on_new_document(script))

    async def navigate(self, path: str) -> None:
        await self._until_loaded(page.navigate(self._url + path if not path.startswith("/") else self._origin + path))

    async def loaded(self) -> None:
        await self._loaded.wait()
        if not self.alive:
            raise Gone("its tab crashed")

    async def answered(self) -> None:
        """Waits until the page has received all that it asked for."""
        while self._answers or self._in_flight:
            self._quiet.clear()
            await (asyncio.wait(self._answers) if self._answers else self._quiet.wait())

    @property
    def _origin(self) -> str:
        return "/".join(self._url.split("/")[:3])

    async def _until_loaded(self, command: Command[Any]) -> None:
        self._loaded.clear()
        self._in_flight.clear()
        await self.send(command)
        await self.loaded()

    def _on_event(self, method: str, event: Json) -> None:
        if method == "Page.loadEventFired":
            self._loaded.set()
        elif method == "Fetch.requestPaused":
            self._on_request(event)
        # The page itself reports these, so they arrive before its reply to whatever started them. Fetch's do not.
        # A worker's script, which has no loader, ends out of sight.
        elif method == "Network.requestWillBeSent" and event.get("type") in _AWAITED_KINDS and event["loaderId"]:
            self.requests += 1
            self._in_flight.add(event["requestId"])
            if kept := self._cacheable.get(url := short_url(event["request"]["url"])):
                self.assets[url] = kept
        elif method in ("Network.loadingFinished", "Network.loadingFailed"):
            self._in_flight.discard(event["requestId"])
            self._quiet.set()
        elif method == "Page.frameStoppedLoading" and event["frameId"] == self._target and self._refused_to_leave:
            self._loaded.set()
        elif method == "Page.javascriptDialogOpening":
            self.post(page.handle_java_script_dialog(accept=True))
        elif method in ("Inspector.targetCrashed", "Inspector.detached"):
            self._connection.abandon(
                self._session, "the browser ended" if self._connection.closed else "its tab crashed"
            )
            self._in_flight.clear()
            self._quiet.set()
            self._loaded.set()

    @property
    def _refused_to_leave(self) -> bool:
        return any(asset.kind == "redirect" for asset in self.refused)

    def _on_request(self, event: Json) -> None:
        request, full_url = fetch.RequestId(event["requestId"]), event["request"]["url"]
        assert self._job
        recipe, assets = self._job
        kind, url = _KINDS.get(event["resourceType"], "other"), short_url(full_url)
        if kind == "page" and event["frameId"] == self._target:
            if full_url == self._url:
                return self._fulfil(request, Asset(recipe.html.encode(), "text/html; charset=utf-8", ""))
            if not (recipe.page.steps and url.startswith("/")):
                self.refused.append(FailedAsset("redirect", url, "A card cannot leave its page. Remove the redirect."))
                return self.post(fetch.fail_request(request, network.ErrorReason.ABORTED))
            self._loaded.clear()
            self._in_flight.clear()
        self.requests += 1
        readable = url.startswith("/") or "Origin" in event["request"]["headers"]
        answer = asyncio.create_task(self._answer(request, recipe, assets, url, kind, readable))
        self._answers.add(answer)
        return answer.add_done_callback(self._answers.discard)

    async def _answer(
        self, request: fetch.RequestId, recipe: Recipe, assets: Assets, url: str, kind: str, readable: bool
    ) -> None:
        loaded, refused = self.assets, self.refused  # this card's, even if the next has begun by then
        asset = await asyncio.to_thread(assets.get, recipe.page, url, kind)
        if kind == "stylesheet" and not readable:
            asset = without_optional_fonts(asset)
        if url != "/favicon.ico":
            loaded[url] = describe(url, kind, asset)
        if asset.problem or asset.stale:
            refused.append(FailedAsset(kind, url, asset.problem or asset.stale, stale=not asset.problem))
        # Only kinds whose use from the cache is still reported, so that each card's list of assets is whole.
        keep = kind in ("image", "font") and not (asset.problem or asset.stale) and loaded is self.assets
        if keep:
            self._cacheable[url] = loaded[url]
        self._fulfil(request, asset, keep=keep)

    def _fulfil(self, request: fetch.RequestId, asset: Asset, *, keep: bool = False) -> None:
        content_type = asset.content_type or "application/octet-stream"
        if content_type.startswith("text/") and "charset" not in content_type:
            content_type += "; charset=utf-8"
        caching = "max-age=3600" if keep else "no-store"
        headers = {"Content-Type": content_type, "Cache-Control": caching, "Access-Control-Allow-Origin": "*"}
        status = 302 if asset.moved_to else 404 if asset.problem and not asset.body else 200
        if asset.moved_to:
            headers["Location"] = asset.moved_to
        entries = [fetch.HeaderEntry(name, value) for name, value in headers.items()]
        body = pybase64.b64encode_as_string(asset.body)
        self.post(fetch.fulfill_request(request, status, entries, body=body))
