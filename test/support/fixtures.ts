import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The path of a file or folder in `test/fixtures/`. */
export function fixture(path: string) {
  return fileURLToPath(new URL(`../fixtures/${path}`, import.meta.url));
}

export function fixtureText(path: string) {
  return readFileSync(fixture(path), "utf8");
}

/** The path of one of the ordinary inputs that many tests share, or of their folder. */
export function input(name = "") {
  return fixture(`inputs/${name}`);
}

/** Fills a folder with a folder of fixtures and some of the inputs, and gives it back. */
export function copyFixtures(folder: string, fixtures: string, inputs: string[] = []) {
  cpSync(fixture(fixtures), folder, { recursive: true });
  for (const name of inputs) cpSync(input(name), join(folder, name));
  return folder;
}
