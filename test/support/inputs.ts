import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

/** The path of one of the ordinary inputs that many tests share, or of their folder. */
export function input(name = "") {
  return fileURLToPath(new URL(`../fixtures/inputs/${name}`, import.meta.url));
}

/** Fills a folder with a folder of fixtures and some of the inputs. */
export function copyFixtures(folder: string, fixtures: string, inputs: string[]) {
  cpSync(new URL(`../fixtures/${fixtures}`, import.meta.url), folder, { recursive: true });
  for (const name of inputs) cpSync(input(name), join(folder, name));
}

/** Such a folder, for all the tests of a file. Call it at the file's top level. */
export function getProject(fixtures: string, inputs: string[]) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "cupel-project-")));
  afterAll(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  copyFixtures(folder, fixtures, inputs);
  return folder;
}
