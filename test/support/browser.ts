import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, describe, expect, onTestFinished } from "vitest";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];
const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

const executablePath =
  process.env.CUPEL_CHROMIUM ||
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find(existsSync);

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** A suite that needs a browser. Without one it is skipped, unless CUPEL_NO_SKIPS forbids that. */
export function inBrowser(title: string, suite: () => void) {
  if (executablePath) return describe(title, suite);
  const cause = "no Chromium is on the PATH or named by CUPEL_CHROMIUM";
  if (process.env.CUPEL_NO_SKIPS === "1") throw new Error(`Cannot test ${title}: ${cause}.`);
  process.stderr.write(`Skipping the tests of ${title}: ${cause}.\n`);
  return describe.skip(title, suite);
}

/**
 * Opens a file or a live page for one test. That test fails if the page logs anything, throws,
 * grows an element from a contract's text, or asks for anything but a live page's own origin.
 */
export async function openPage(place: string, options: BrowserContextOptions = {}) {
  browser ??= chromium.launch({ executablePath, args: OFFLINE });
  const page = await (await browser).newPage({
    viewport: { width: 1400, height: 900 },
    ...options,
  });
  page.setDefaultTimeout(60_000);
  const isLive = place.startsWith("http:");
  const url = isLive ? place : pathToFileURL(place).href;
  const faults: string[] = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.message}`));
  page.on("request", (request) => {
    const isOwn = isLive ? request.url().startsWith(url) : request.url() === url;
    if (!isOwn || request.method() !== "GET") faults.push(`request: ${request.url()}`);
  });
  onTestFinished(async () => {
    const planted = await page.evaluate("['hacked' in window, document.images.length]");
    const scripts = await page.locator("script").count();
    await page.close();
    expect({ faults, planted, scripts }).toEqual({ faults: [], planted: [false, 0], scripts: 2 });
  });
  await page.goto(url);
  await page.locator("h1").first().waitFor();
  return Object.assign(page, { faults });
}

export function region(page: Page, name: string) {
  return page.getByRole("region", { name, exact: true });
}

/** The text on paper. */
export async function printedText(page: Page) {
  await page.emulateMedia({ media: "print" });
  await page.evaluate("dispatchEvent(new Event('beforeprint'))");
  return page.locator("main").innerText();
}

export function measureOverflow(page: Page) {
  return page.evaluate("document.documentElement.scrollWidth - innerWidth");
}

/** Waits until an element's text holds something, for what is drawn a frame or a poll later. */
export function pollText(element: { innerText(): Promise<string> }) {
  const text = async () => (await element.innerText()).replace(/\s+/g, " ");
  return expect.poll(text, { timeout: 60_000 });
}
