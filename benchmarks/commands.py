"""Times every command and the Python API on 1, 200 and 2,000 generated cards."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import samples
from mcp import Client, StdioServerParameters
from speed import CARDGATE, seconds

COUNTS = (1, 200, 2000)
FROM_PYTHON = "from cardgate import api; api.{}"


def until_serving(project: Path) -> float:
    start = time.perf_counter()
    command = [CARDGATE, "preview", "--port", "0"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        next(line for line in server.stdout if "http://" in line)
        elapsed = time.perf_counter() - start
        server.terminate()
    return elapsed


async def first_verdict(project: Path, html: str) -> float:
    start = time.perf_counter()
    async with Client(StdioServerParameters(command=CARDGATE, args=["mcp"], cwd=project)) as client:
        await client.call_tool("gate_html", {"html": html})
        return time.perf_counter() - start


def timings(project: Path, sheet: Path) -> dict[str, float]:
    """`project` has ready pages, and `sheet` as many rows for one template."""

    def command(*arguments: str, cwd: Path = project) -> float:
        return seconds(CARDGATE, *arguments, cwd=cwd)

    def python(call: str, cwd: Path = project) -> float:
        return seconds(sys.executable, "-c", FROM_PYTHON.format(call), cwd=cwd)

    page = (project / "cards/0000.html").read_text()
    return {
        "`render`": command("render"),
        "`render`, nothing changed": command("render"),
        "`check`": command("check"),
        "`score`": command("score"),
        "`preview`, until it serves": until_serving(project),
        "`publish`, already rendered": command("publish"),
        "`publish`, nothing due": command("publish"),
        "`ledger list`": command("ledger", "list"),
        "`ledger resend`, one post": command("ledger", "resend", "0000"),
        "`api.check`": python("check()"),
        "`api.render`, nothing changed": python("render()"),
        "`api.render_html`, one page": python(f"render_html({page!r}, assets='cards')"),
        "`api.render_post`, one post": python("render_post('plain', [{'badge': 'New', 'title': 'Hello'}])", sheet),
        "`render -`, one page": seconds(
            CARDGATE, "render", "-", cwd=project, given=page.replace("assets/", "cards/assets/")
        ),
        "`approve`, one card": command("approve", "0000", "--confirm"),
        "`mcp`, until its first verdict": asyncio.run(first_verdict(project, page.replace("assets/", "cards/assets/"))),
        "`capacity` of two fields, not yet rendered": command("capacity", cwd=sheet),
    }


def main() -> None:
    columns = []
    for count in COUNTS:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_STATE_HOME"] = scratch  # for the ledger's spare copy
            samples.mixed(Path(scratch, "pages/cards"), count)
            samples.plain(Path(scratch, "sheet"), count)
            columns.append(timings(Path(scratch, "pages"), Path(scratch, "sheet")))
    print("| Seconds | " + " | ".join(f"{count:,}" for count in COUNTS) + " |\n|---" + "|---" * len(COUNTS) + "|")
    for name in columns[0]:
        print(f"| {name} | " + " | ".join(f"{column[name]:.2f}" for column in columns) + " |")


if __name__ == "__main__":
    main()
