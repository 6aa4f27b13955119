import type { FileCoverage } from "./lines.js";

/** Whether the items fit the pattern, in which `any` stands for any number of them. */
function fits(
  pattern: string[],
  items: string[],
  any: string,
  fitsOne: (wanted: string, item: string) => boolean,
): boolean {
  // Whether the pattern so far fits the first N items. A regular expression could take for ever.
  let row = [true, ...items.map(() => false)];
  for (const wanted of pattern) {
    const last = row;
    const first = last.indexOf(true);
    if (first < 0) return false;
    row = last.map((_, n) => {
      if (wanted === any) return n >= first;
      return last[n - 1] === true && fitsOne(wanted, items[n - 1] as string);
    });
  }
  return row.at(-1) === true;
}

function fitsName(pattern: string, name: string): boolean {
  return fits([...pattern], [...name], "*", (wanted, found) => wanted === "?" || wanted === found);
}

export function matchesGlob(glob: string, path: string): boolean {
  const pattern = glob.replaceAll("\\", "/").replace(/^\.\//, "").replace(/\/$/, "/**");
  return fits(pattern.split("/"), path.split("/"), "**", fitsName);
}

/** A pattern may start at the project's root or, as in Echidna, at the folder that holds every file. */
export function withoutExcluded(files: FileCoverage[], globs: string[]): FileCoverage[] {
  const folders = files[0]?.path.split("/").slice(0, -1) ?? [];
  const start = (): string => folders.map((folder) => `${folder}/`).join("");
  while (!files.every(({ path }) => path.startsWith(start()))) folders.pop();
  const isExcluded = (path: string): boolean => globs.some((glob) => matchesGlob(glob, path));
  return files.filter(({ path }) => !isExcluded(path) && !isExcluded(path.slice(start().length)));
}
