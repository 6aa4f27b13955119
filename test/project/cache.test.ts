import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { Cache, contentKey } from "../../src/store/cache.js";
import { scratch, setEnv } from "../support/scratch.js";

const key = contentKey("a");

beforeEach(() => {
  setEnv("CUPEL_HOME", "");
  setEnv("XDG_CACHE_HOME", scratch());
});

test("a value outlives the process, in a folder that git ignores", async () => {
  const root = scratch();
  await new Cache(root).write(key, { code: "0x60" });
  expect(await new Cache(root).read(key)).toEqual({ code: "0x60" });
  expect(readFileSync(join(root, ".cupel/.gitignore"), "utf8")).toBe("*\n");
});

test("CUPEL_HOME leaves the project untouched", async () => {
  const [root, home] = [scratch(), scratch()];
  setEnv("CUPEL_HOME", home);
  await new Cache(root).write(key, 1);
  expect(readdirSync(root)).toEqual([]);
  expect(readdirSync(join(home, "cache"))).toEqual([key]);
});

test("an entry that another user wrote, as a repository might ship it, is a miss", async () => {
  const root = scratch();
  await new Cache(root).write(key, "theirs");
  setEnv("XDG_CACHE_HOME", scratch());
  expect(await new Cache(root).read(key)).toBeUndefined();
});

test("an edited, cut or renamed entry is a miss, and is written again", async () => {
  const root = scratch();
  const cache = new Cache(root);
  await cache.write(key, "honest");
  const path = join(root, ".cupel/cache", key);
  const entry = readFileSync(path, "utf8");
  writeFileSync(join(root, ".cupel/cache", contentKey("b")), entry);
  expect(await cache.read(contentKey("b"))).toBeUndefined();
  for (const damaged of [entry.replace("honest", "forged"), entry.slice(0, -2), ""]) {
    writeFileSync(path, damaged);
    expect(await cache.read(key)).toBeUndefined();
  }
  await cache.write(key, "again");
  expect(await cache.read(key)).toBe("again");
});

test.each([".cupel", ".cupel/cache"])("nothing is written through a link at %s", async (link) => {
  const [root, elsewhere] = [scratch(link === ".cupel" ? {} : { ".cupel/x": "" }), scratch()];
  symlinkSync(elsewhere, join(root, link), "junction");
  await new Cache(root).write(key, 1);
  expect(readdirSync(elsewhere)).toEqual([]);
  expect(await new Cache(root).read(key)).toBe(1);
});

test("a project where .cupel cannot be made is cached for the user", async () => {
  const root = scratch({ ".cupel": "a file" });
  await new Cache(root).write(key, 1);
  expect(await new Cache(root).read(key)).toBe(1);
  expect(existsSync(join(root, ".cupel/cache"))).toBe(false);
});
