import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const root = fileURLToPath(new URL("../..", import.meta.url));
const README = join(root, "README.md");
const pages = ["docs", "examples"].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(root, folder, name)),
);

const getProse = (page: string) => readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");

/** The links and pictures of a page that stay in the repository. */
function getLinks(page: string) {
  const prose = getProse(page).replace(/`[^`\n]*`/g, "");
  const targets = [...prose.matchAll(/(?:\]\(|src=")([^)"]+)/g)].map(([, target]) => target);
  return targets
    .filter((target) => !/^https?:/.test(target))
    .map((target) => {
      const [path, anchor] = target.split("#");
      return { target, file: path ? join(dirname(page), path) : page, anchor };
    });
}

/** As GitHub makes them from the headings. */
function getAnchors(page: string) {
  return [...getProse(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link leads to a file, and to a heading of it", () => {
  const broken = [README, ...pages].flatMap((page) =>
    getLinks(page)
      .filter(
        ({ file, anchor }) => !existsSync(file) || (anchor && !getAnchors(file).includes(anchor)),
      )
      .map(({ target }) => `${relative(root, page)}: ${target}`),
  );
  expect(broken).toEqual([]);
});

test("the README leads to every page", () => {
  const linked = getLinks(README).map(({ file }) => file);
  expect(pages.filter((page) => !linked.includes(page))).toEqual([]);
});
