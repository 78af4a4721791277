"""Times every command and the Python API on 1, 200 and 2,000 generated cards."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import samples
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


def timings(project: Path) -> dict[str, float]:
    def command(*arguments: str) -> float:
        return seconds(CARDGATE, *arguments, cwd=project)

    def python(call: str, fresh: str = "") -> float:
        return seconds(sys.executable, "-c", FROM_PYTHON.format(call), cwd=project, fresh=fresh)

    return {
        "`render`": command("render"),
        "`render`, nothing changed": command("render"),
        "`check`": command("check"),
        "`score`": command("score"),
        "`preview`, until it serves": until_serving(project),
        "`publish`, already rendered": command("publish"),
        "`publish`, nothing due": command("publish"),
        "`ledger list`": command("ledger", "list"),
        "`api.check`": python("check()"),
        "`api.render`": python("render(out='again')", fresh="again"),
    }


def main() -> None:
    columns = []
    for count in COUNTS:
        with tempfile.TemporaryDirectory() as scratch:
            samples.mixed(Path(scratch, "cards"), count)
            columns.append(timings(Path(scratch)))
    print("| Seconds | " + " | ".join(f"{count:,}" for count in COUNTS) + " |\n|---" + "|---" * len(COUNTS) + "|")
    for name in columns[0]:
        print(f"| {name} | " + " | ".join(f"{column[name]:.2f}" for column in columns) + " |")


if __name__ == "__main__":
    main()
