import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { sanitize } from "../../primitives/sanitize.js";
import { shipped } from "../../primitives/shipped.js";
import { VERSION } from "../../primitives/version.js";

/** Each is a bundle of `../browser/KIND-page.ts`. */
export type PageKind = "trace" | "storage" | "verification" | "campaign" | "live";

export type HtmlPage = { kind: PageKind; title: string; data: unknown };

/** What the script of a page is given. A live page has no time of writing. */
export type PageEnvelope<Data> = { data: Data; version: string; writtenAt?: string };

/** Longer JSON is compressed, so that the page of a huge trace can still be attached to a report. */
const LONGEST_PLAIN = 2_000_000;

function computeHash(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/** Only our own script and style apply, no string becomes markup, and nothing is loaded. */
function getPolicy(kind: PageKind, script: string, style: string): string {
  return [
    "default-src 'none'",
    `script-src ${computeHash(script)}`,
    `style-src ${computeHash(style)}`,
    // For the empty icon, without which a browser asks a server for one.
    "img-src data:",
    ...(kind === "live" ? ["connect-src 'self'"] : []),
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
}

/** With no `<` in it, nothing in the data can end its element or open a comment. */
async function embedded(envelope: PageEnvelope<unknown>): Promise<string> {
  const json = JSON.stringify(envelope);
  if (json.length <= LONGEST_PLAIN) return json.replaceAll("<", "\\u003c");
  return `"${(await promisify(gzip)(json)).toString("base64")}"`;
}

/** A page as one file that needs nothing else. */
export async function renderPage({ kind, title, data }: HtmlPage): Promise<string> {
  const script = await readFile(shipped(`report/browser/${kind}-page.js`), "utf8");
  const style = await readFile(shipped("report/browser/page.css"), "utf8");
  const writtenAt = kind === "live" ? undefined : new Date().toISOString();
  const safeTitle = sanitize(title, 120).replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${getPolicy(kind, script, style)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${safeTitle} · cupel</title>
<style>${style}</style>
</head>
<body>
<noscript>This page is drawn by its own script, which loads nothing. Allow JavaScript to read it.</noscript>
<script type="application/json" id="data">${await embedded({ data, version: VERSION, writtenAt })}</script>
<script>${script}</script>
</body>
</html>
`;
}
