"""Times whole processes beside their peers, on generated cards, and prints the table in docs/measurements.md."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import one_at_a_time
import samples
from PIL import Image

from cardgate.capture.installed import find_browsers

HERE = Path(__file__).parent.resolve()
BROWSER = str(find_browsers("", Path.cwd())[0])
CARDGATE = str(Path(sys.executable).with_name("cardgate"))
ROUNDS = 3


def seconds(*command: object, cwd: Path, fresh: str = "", given: str = "") -> float:
    for folder in (fresh, ".cardgate/cache") if fresh else ():
        shutil.rmtree(cwd / folder, ignore_errors=True)
    start = time.perf_counter()
    done = subprocess.run(
        [str(part) for part in command], cwd=cwd, input=given, capture_output=True, text=True, check=False
    )
    if done.returncode not in ((0, 1) if command[0] == CARDGATE else (0,)):
        sys.exit(f"{command} exited {done.returncode}: {done.stdout[-500:]}{done.stderr[-500:]}")
    return time.perf_counter() - start


def medians(*runs: Callable[[], float]) -> list[float]:
    """The runs take turns, so that a noisy machine is noisy for all of them."""
    rounds = [[run() for run in runs] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def ours(cwd: Path, cards: Path) -> Callable[[], float]:
    return lambda: seconds(CARDGATE, "render", cards, cwd=cwd, fresh="out")


def playwright(cwd: Path, pages: Path, suffix: str = "png") -> Callable[[], float]:
    return lambda: seconds(
        sys.executable, HERE / "peer_playwright.py", BROWSER, pages, "peer", suffix, cwd=cwd, fresh="peer"
    )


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


def row(work: str, own: float, peer: str = "", theirs: float = 0, unit: str = "s", *, goal: str = "") -> None:
    beside = f"{peer} {theirs:.3g} {unit} | {theirs / own:.2f}x" if peer else "|"
    print(f"| {work} | {own:.3g} {unit} | {beside} | {goal} |", flush=True)


def ready_pages(root: Path, folders: list[Path]) -> None:
    samples.mixed(root / "mixed", 180)
    for name, pages in [*((str(folder), folder.resolve()) for folder in folders), ("generated", root / "mixed")]:
        count = len(list(pages.glob("*.html")))
        first, peer = medians(ours(root, pages), playwright(root, pages))
        row(f"{count} ready pages, {name}", first, "Playwright", peer, goal="2x, and 2.5x on public designs")
    again, check = medians(
        *(lambda verb=verb: seconds(CARDGATE, *verb, cwd=root) for verb in (["render", pages], ["check"]))
    )
    row("the same, nothing changed", again)
    loop = statistics.mean(map(ink_loop, sorted((root / "out/images").rglob("*.png"))[:: count // 12 + 1]))
    row("`check out/` on those, a card", 1000 * check / count, "per-pixel loop", 1000 * loop, "ms", goal="50x")


def phone_photos(project: Path) -> None:
    samples.templated(project, 200)
    first, *times = medians(
        ours(project, project / "cards"),
        playwright(project, project / "pages", "jpg"),
        puppeteer(project, project / "pages"),
    )
    for name, goal, peer in zip(("Playwright", "Puppeteer"), ("4x", "1.5x"), times, strict=True):
        row("200 JPEGs of one template, with a web font and 12-megapixel photos", first, name, peer, goal=goal)


def single_cards(root: Path) -> None:
    samples.mixed(root / "one", 1)
    own, peer = medians(ours(root, root / "one"), playwright(root, root / "one"))
    row("one card from a cold start", own, "Playwright", peer)
    samples.mixed(root / "many", 120)
    own, peer = one_at_a_time.session_and_peer(BROWSER, root / "many")
    row("one card after another in `api.Session`", 1000 * own, "Playwright's warm page", 1000 * peer, "ms", goal="1.5x")
    keystroke = one_at_a_time.keystroke(BROWSER, CARDGATE, root / "typing")
    row("a keystroke in the preview, to its verdict", keystroke, goal="0.12 s")
    for elements in (2500, 10_000):
        (root / str(elements)).mkdir()
        (root / str(elements) / "card.html").write_text(samples.crowded(elements))
    large, small = medians(ours(root, root / "10000"), ours(root, root / "2500"))
    row("a card of 2,500 elements", small)
    row("a card of 10,000 elements", large, goal="at most four times that")


def long_runs(root: Path, counts: list[int]) -> None:
    peaks = []
    for count in counts:
        samples.plain(project := root / str(count), count)
        elapsed, python, everything = watched(project)
        row(f"{count:,} small cards from a sheet", elapsed)
        peaks.append(f"{count:,} cards: Python {python:.0f} MB, and {everything:.0f} MB with the browsers")
        if count == 2000:
            row("`publish` of those 2,000 to a folder", seconds(CARDGATE, "publish", cwd=project), goal="8 s")
    print("\nPeak memory at " + "; at ".join(peaks) + ".")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="more folders of ready pages to time")
    parser.add_argument("--long", action="store_true", help="also watch the memory of a run of 10,000 cards")
    options = parser.parse_args()
    print("| Work | cardgate | Peer | Ratio | Goal |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = scratch  # for the ledgers' spare copies
        ready_pages(Path(scratch), options.folders)
        phone_photos(Path(scratch, "photos"))
        single_cards(Path(scratch, "single"))
        long_runs(Path(scratch, "long"), [200, 2000, *([10_000] if options.long else [])])


if __name__ == "__main__":
    main()
