// The servers' working folders are removed as they end, so their pages are copied out.
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const FOLDER = fileURLToPath(new URL("../../.cupel/demo", import.meta.url));

export const keptPages = [];

export function keepPage(name, { htmlPath }) {
  const path = join(FOLDER, `${name}.html`);
  mkdirSync(FOLDER, { recursive: true });
  copyFileSync(htmlPath, path);
  keptPages.push(path);
}
