"""`mcp`: the warm engine as tools for a language model. None of them writes a file, publishes or approves."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

import msgspec
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from cardgate import VERSION, catalogue
from cardgate.config import Project
from cardgate.decks.calls import page_post, template_post
from cardgate.engine import Engine
from cardgate.gate import worst
from cardgate.job import Job
from cardgate.model.cards import BadPost, Post
from cardgate.model.errors import CardgateError
from cardgate.model.results import CardResult, Finding

T = TypeVar("T")

_INSTRUCTIONS = (
    "You cannot see a card's faults by reading its HTML. Gate every card, apply each cure, and gate it again until it "
    "passes. Advice is optional."
)
_MOST_ADVICE = 3  # for each card
_MOST_PICTURES = 10


def serve(project: Project, jobs: int | None) -> None:
    with Engine(jobs) as engine:
        tools = _Tools(project, engine)
        server = MCPServer("cardgate", instructions=_INSTRUCTIONS, version=VERSION, log_level="ERROR")
        for tool in (tools.gate_html, tools.gate_post, tools.list_templates):
            server.add_tool(tool, annotations=ToolAnnotations(read_only_hint=True))
        engine.warm_up(Job(project))
        server.run()


class _Tools:
    def __init__(self, project: Project, engine: Engine) -> None:
        self._root, self._engine = project.root, engine

    async def gate_html(self, html: str, size: str = "", selector: str = "") -> CallToolResult:
        """Capture one card's HTML in Chromium and measure it. Gives the verdict, cures, advice and the picture.

        `size` is like 1080x1350, for a page with no <meta name="card-size">. `selector` makes a slide of each match.
        The page can load the project's files by relative address.
        """
        job = self._job(size, selector)
        return await self._gate(page_post(job.project, "card", html, None), job)

    async def gate_post(
        self,
        template: str,
        slides: list[dict[str, Any]],
        frame: dict[str, str] | None = None,
        sizes: list[str] | None = None,
        caption: str = "",
    ) -> CallToolResult:
        """Fill a template with a post's slides, and measure each. Gives verdicts, cures, advice and pictures.

        Each slide maps the template's fields, and `alt`, to values. `frame` is shared text, such as `handle`.
        """
        job, settings = self._job(), {"template": template, "frame": frame, "size": sizes, "caption": caption}
        return await self._gate(template_post(job.project, "post", settings, slides), job)

    async def list_templates(self, template: str = "") -> CallToolResult:
        """The templates, or the one that is named: its size, its fields, and about how many characters each holds."""
        work = self._engine.experiment(self._job(), lambda bench: catalogue.templates(bench, template))
        return _answer({"templates": await _explained(asyncio.wrap_future(work))})

    def _job(self, size: str = "", selector: str = "") -> Job:
        try:
            return Job(Project.find(self._root), size=size, selector=selector, write_cache=False)
        except CardgateError as error:
            raise ToolError(str(error)) from None

    async def _gate(self, post: Post | BadPost, job: Job) -> CallToolResult:
        gated = await _explained(asyncio.wrap_future(self._engine.submit(post, job)))
        drawn = sorted((card for card in gated.results if card.image), key=lambda card: card.verdict == "pass")
        shown = {card.id: card.image or "" for card in drawn[:_MOST_PICTURES]}
        verdict = {
            "verdict": worst(card.verdict for card in gated.results),
            "cards": [_in_brief(card) for card in gated.results],
            "limits": list(gated.stored.limits.values()),
            "pictures": list(shown),
        }
        formats = {path: path.rpartition(".")[2].replace("jpg", "jpeg") for path in shown.values()}
        return _answer(verdict, *(Image(data=gated.contents[path], format=form) for path, form in formats.items()))


async def _explained(work: Awaitable[T]) -> T:
    try:
        return await work
    except CardgateError as error:
        raise ToolError(str(error)) from None


def _in_brief(card: CardResult) -> dict[str, object]:
    def fault(finding: Finding) -> dict[str, object]:
        message = finding.sentence or finding.message
        return {
            "check": finding.check,
            "message": message,
            "field": finding.field,
            "element": finding.element,
            "cure": finding.cure,
        }

    advice = [each.sentence or each.message for each in card.findings if each.priority == "P3"]
    faults = [fault(each) for each in card.findings if each.priority != "P3"]
    return {"id": card.id, "verdict": card.verdict, "faults": faults, "advice": advice[:_MOST_ADVICE]}


def _answer(document: object, *pictures: Image) -> CallToolResult:
    text = msgspec.json.encode(document).decode()
    return CallToolResult(
        content=[TextContent(type="text", text=text), *(each.to_image_content() for each in pictures)],
        structured_content=msgspec.json.decode(text),
    )
