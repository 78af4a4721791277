"""How long one card takes when all is warm: in a session, on Playwright's page, and under an author's fingers."""

import statistics
import subprocess
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from cardgate import api

# Resolves when the page has drawn the verdict on the words that it types.
KEYSTROKE = """(words) => new Promise((done) => {
  const [box, start] = [document.querySelector("#trial textarea"), performance.now()];
  const watcher = new MutationObserver(() => {
    if (!/Passed|Rejected/.test(document.querySelector("#trial [role=status]").textContent)) return;
    watcher.disconnect();
    requestAnimationFrame(() => done((performance.now() - start) / 1000));
  });
  box.value = words;
  box.dispatchEvent(new Event("input"));
  watcher.observe(document.querySelector("#trial [role=status]"), { childList: true });
})"""


def session_and_peer(browser: str, pages: Path) -> tuple[float, float]:
    """Seconds a card, over the pages of one size. The two take turns, and neither's first card counts."""
    files = [file for file in sorted(pages.glob("*.html")) if 'content="1080x1350"' in file.read_text()]
    own, peer = [], []
    with sync_playwright() as playwright, api.Session(pages) as session:
        chromium = playwright.chromium.launch(executable_path=browser, args=["--disable-gpu"])
        page = chromium.new_page(viewport={"width": 1080, "height": 1350})
        page.goto(files[0].as_uri())
        for html in (file.read_text() for file in files):
            start = time.perf_counter()
            session.render_html(html)
            own.append((middle := time.perf_counter()) - start)
            page.set_content(html)
            page.screenshot()
            peer.append(time.perf_counter() - middle)
    return statistics.mean(own[1:]), statistics.mean(peer[1:])


def keystroke(browser: str, cardgate: str, project: Path) -> float:
    """The median, on the first slide of the starter's carousel."""
    subprocess.run([cardgate, "init", project], check=True, capture_output=True)
    command = [cardgate, "preview", "--port", "0"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=browser, args=["--disable-gpu"]).new_page()
                page.goto(server.stdout.readline().split()[2] + "#card=carousel/1@1080x1350")
                page.locator("#room", has_text="room").wait_for()
                page.locator("#link", has_text="Live").wait_for(state="attached")
                times = []
                for length in range(8, 29):
                    page.wait_for_timeout(300)
                    times.append(page.evaluate(KEYSTROKE, "Measure-every-line-of-a-card"[:length]))
                return statistics.median(times)
        finally:
            server.terminate()
