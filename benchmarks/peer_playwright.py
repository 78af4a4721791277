"""The peer: Playwright with four reused pages, capturing only. Usage: BROWSER PAGES OUT [png|jpg]"""

import asyncio
import re
import sys
from pathlib import Path

from playwright.async_api import async_playwright


async def main(browser_path: str, pages: Path, out: Path, suffix: str = "png") -> None:
    files = sorted(pages.glob("*.html"))
    waiting = iter(files)

    async def work(browser) -> None:
        page = await browser.new_page()
        for file in waiting:
            html = file.read_text()
            width, height = map(int, re.search(r'card-size" content="(\d+)x(\d+)', html).groups())
            if page.viewport_size != (size := {"width": width, "height": height}):
                await page.set_viewport_size(size)
            # After one navigation has set the base URL, replacing the content is Playwright's faster way.
            await (page.goto(file.as_uri()) if page.url == "about:blank" else page.set_content(html))
            await page.screenshot(path=out / f"{file.stem}.{suffix}", quality=92 if suffix == "jpg" else None)

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=browser_path, args=["--disable-gpu"])
        await asyncio.gather(*(work(browser) for _ in files[:4]))
        await browser.close()


asyncio.run(main(sys.argv[1], Path(sys.argv[2]).resolve(), Path(sys.argv[3]), *sys.argv[4:]))
