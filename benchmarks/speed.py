"""Times whole processes beside their peers, on cards that it generates, and prints the table in docs/benchmarks.md."""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import samples
from PIL import Image

from cardgate.capture.machine import find_browser

HERE = Path(__file__).parent.resolve()
BROWSER = str(find_browser("", Path.cwd()))
CARDGATE = str(Path(sys.executable).with_name("cardgate"))
ROUNDS = 3


def seconds(*command: object, cwd: Path, fresh: str = "") -> float:
    for folder in (fresh, ".cardgate/cache") if fresh else ():
        shutil.rmtree(cwd / folder, ignore_errors=True)
    start = time.perf_counter()
    done = subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode not in ((0, 1) if command[0] == CARDGATE else (0,)):
        sys.exit(f"{command} exited {done.returncode}: {done.stdout[-500:]}{done.stderr[-500:]}")
    return time.perf_counter() - start


def medians(*runs: Callable[[], float]) -> list[float]:
    """The runs take turns, so that a noisy machine is noisy for all of them."""
    rounds = [[run() for run in runs] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def ours(cwd: Path, cards: Path) -> Callable[[], float]:
    return lambda: seconds(CARDGATE, "render", cards, cwd=cwd, fresh="out")


def playwright(cwd: Path, pages: Path) -> Callable[[], float]:
    return lambda: seconds(sys.executable, HERE / "peer_playwright.py", BROWSER, pages, "peer", cwd=cwd, fresh="peer")


def puppeteer(cwd: Path, pages: Path) -> Callable[[], float]:
    subprocess.run(["npm", "install", "--silent", "--no-package-lock", "--no-audit", "--no-fund"], cwd=HERE, check=True)
    return lambda: seconds("node", HERE / "peer_puppeteer.mjs", BROWSER, pages, "peer", cwd=cwd, fresh="peer")


def ink_loop(path: Path) -> float:
    """What a script would do: compare every pixel with the corner's."""
    start = time.perf_counter()
    image = Image.open(path).convert("RGB")
    pixels, ink = image.load(), 0
    red, green, blue = pixels[0, 0]
    for y in range(image.height):
        for x in range(image.width):
            r, g, b = pixels[x, y]
            ink += max(abs(r - red), abs(g - green), abs(b - blue)) >= 50
    return time.perf_counter() - start


def family(pid: int) -> list[int]:
    children = [
        int(child) for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()
    ]
    return [pid, *(each for child in children for each in family(child))]


def megabytes(pid: int, file: str, field: str) -> float:
    return (
        sum(
            int(line.split()[1])
            for line in Path(f"/proc/{pid}/{file}").read_text().splitlines()
            if line.startswith(field)
        )
        / 1024
    )


def watched(project: Path) -> tuple[float, float, float]:
    """Seconds, Python's peak RSS and the whole family's peak PSS."""
    for folder in ("out", ".cardgate/cache"):
        shutil.rmtree(project / folder, ignore_errors=True)
    start, python, everything = time.perf_counter(), 0.0, 0.0
    with subprocess.Popen([CARDGATE, "render", "--quiet"], cwd=project) as run:
        while run.poll() is None:
            with suppress(OSError):
                python = max(python, megabytes(run.pid, "status", "VmHWM:"))
                everything = max(everything, sum(megabytes(pid, "smaps_rollup", "Pss:") for pid in family(run.pid)))
            with suppress(subprocess.TimeoutExpired):
                run.wait(0.5)
    return time.perf_counter() - start, python, everything


def row(work: str, own: float, peer: str, theirs: float, target: str, unit: str = "s") -> None:
    print(f"| {work} | {own:.2f} {unit} | {peer} {theirs:.2f} {unit} | {theirs / own:.2f}x | {target} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mixed", type=Path, help="a folder of ready pages to use as the mixed set")
    given = parser.parse_args().mixed
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        mixed = given.resolve() if given else root / "mixed"
        samples.mixed(root / "mixed", 180)
        samples.mixed(root / "one", 1)
        for count in (200, 2000):
            samples.templated(root / str(count), count)
        print("| Work | cardgate | Peer | Ratio | Target |\n|---|---|---|---|---|")

        count = len(list(mixed.glob("*.html")))
        first, peer = medians(ours(root, mixed), playwright(root, mixed))
        row(f"{count} mixed cards", first, "Playwright", peer, "2x")
        again, check = medians(
            *(lambda verb=verb: seconds(CARDGATE, *verb, cwd=root) for verb in (["render", mixed], ["check"]))
        )
        row("the same, nothing changed", again, "first run", first, "10x")
        loop = statistics.mean(map(ink_loop, sorted((root / "out/images").rglob("*.png"))[:: count // 12 + 1]))
        row("`check out/` on those, per card", 1000 * check / count, "per-pixel loop", 1000 * loop, "50x", "ms")

        project = root / "200"
        peers = [playwright(project, project / "pages")] + [
            puppeteer(project, project / "pages") for _ in [1] if shutil.which("npm")
        ]
        first, *times = medians(ours(project, project / "cards"), *peers)
        for name, peer, target in zip(("Playwright", "Puppeteer"), times, ("3x", "1x"), strict=False):
            row("200 cards of one template, gradients and photos", first, name, peer, target)
        row(
            "the same, nothing changed",
            *medians(lambda: seconds(CARDGATE, "render", cwd=project)),
            "first run",
            first,
            "10x",
        )

        own, peer = medians(ours(root, root / "one"), playwright(root, root / "one"))
        row("one card from a cold start", own, "Playwright", peer, "1x")

        small, large = watched(project), watched(root / "2000")
        row("2,000 cards, per card", large[0] / 2, "200 cards", small[0] * 5, "0.9x", "ms")
        print(f"\nPeak memory at 200 and 2,000 cards: Python {small[1]:.0f} and {large[1]:.0f} MB (target 300);")
        print(f"with the browser, {small[2]:.0f} and {large[2]:.0f} MB PSS (target 1,200).")
        imports = subprocess.run(
            [sys.executable, "-X", "importtime", CARDGATE, "--help"], capture_output=True, text=True, check=True
        )
        heavy = {line.split("|")[-1].strip() for line in imports.stderr.splitlines()} & {"numpy", "PIL", "mycdp"}
        print(f"`--help` imports {', '.join(heavy) or 'no NumPy, Pillow or protocol bindings'}.")


if __name__ == "__main__":
    main()
