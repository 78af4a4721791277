"""`cardgate mcp`, through the SDK's own client."""

import asyncio
import base64
import io
import sys

from mcp import Client, StdioServerParameters
from PIL import Image
from sample_cards import LONG, TITLE, page, picture


def talk(root, conversation):
    async def run():
        async with Client(
            StdioServerParameters(command=sys.executable, args=["-m", "cardgate", "mcp"], cwd=root)
        ) as client:
            return await conversation(client)

    return asyncio.run(run())


def test_a_generator_gets_the_verdict_the_cure_and_the_picture_and_nothing_is_written(tmp_path, write):
    write("cardgate.toml", "")
    write("templates/tip.html", page("<h1>{{ title }}</h1>{% if note %}<p>{{ note }}</p>{% endif %}"))
    before = sorted(tmp_path.rglob("*"))

    async def conversation(client):
        assert {tool.name for tool in (await client.list_tools()).tools} == {"gate_html", "gate_post", "list_templates"}
        good = await client.call_tool("gate_html", {"html": page(TITLE)})
        assert good.structured_content["verdict"] == "pass"
        assert Image.open(io.BytesIO(base64.b64decode(good.content[1].data))).size == (600, 400)

        async def gated(title):
            return (
                await client.call_tool("gate_post", {"template": "tip", "slides": [{"title": title}]})
            ).structured_content

        long = f"{LONG} " * 4
        [fault] = (await gated(long))["cards"][0]["faults"]
        assert (await gated(long[: fault["cure"]["max_characters"]]))["verdict"] == "pass"

        listed = {
            each["name"]: each
            for each in (await client.call_tool("list_templates", {})).structured_content["templates"]
        }
        title, note = listed["tip"]["fields"]
        assert (listed["tip"]["size"], title["name"], title["required"], note["required"]) == (
            "600x400",
            "title",
            True,
            False,
        )
        assert 0.7 < title["characters"] / fault["cure"]["max_characters"] < 1.3
        assert all(any(field["characters"] for field in each["fields"]) for each in listed.values())
        mistaken = await client.call_tool("gate_html", {"html": page(TITLE), "size": "huge"})
        assert (mistaken.is_error, "not a size" in mistaken.content[0].text) == (True, True)

    talk(tmp_path, conversation)
    assert sorted(tmp_path.rglob("*")) == before


def test_it_reads_nothing_outside_the_project(tmp_path, write):
    write("project/cardgate.toml", "")
    write("outside.jpg", picture())
    write("outside.html", page(TITLE))

    async def conversation(client):
        slide = {"title": "Hello"}
        calls = [
            *(
                ("gate_html", {"html": page(f"{TITLE}<img src='{url}'>")})
                for url in ("../outside.jpg", tmp_path / "outside.jpg", f"file://{tmp_path}/outside.jpg")
            ),
            ("gate_post", {"template": "../../outside", "slides": [slide]}),
            ("gate_post", {"template": "photo", "slides": [slide | {"photo": "../outside.jpg"}]}),
            ("gate_post", {"template": "carousel", "slides": [slide | {"reference": "../outside.jpg"}]}),
        ]
        return [(await client.call_tool(*call)).structured_content for call in calls]

    answers = talk(tmp_path / "project", conversation)
    assert [each["verdict"] for each in answers] == ["fail"] * 5 + ["unverified"]
