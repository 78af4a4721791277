// The second peer: Puppeteer with four reused pages and optimizeForSpeed, capturing JPEGs only. Usage: BROWSER PAGES OUT
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const [executablePath, pages, out] = process.argv.slice(2);
const files = readdirSync(pages).filter((name) => name.endsWith(".html")).sort();
const args = ["--disable-gpu", "--disable-background-networking", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])];
const browser = await puppeteer.launch({ executablePath, headless: "shell", args });
mkdirSync(out, { recursive: true });

async function work() {
  // Screenshots within one context queue behind each other.
  const page = await (await browser.createBrowserContext()).newPage();
  await page.setViewport({ width: 1080, height: 1350 });
  for (let name; (name = files.shift()); ) {
    const file = resolve(pages, name);
    await (page.url() === "about:blank" ? page.goto(pathToFileURL(file).href) : page.setContent(readFileSync(file, "utf8")));
    await page.screenshot({ path: join(out, `${name}.jpg`), quality: 92, optimizeForSpeed: true });
  }
}

await Promise.all([work(), work(), work(), work()]);
await browser.close();
