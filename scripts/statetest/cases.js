import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { getErrorMessage } from "../../dist/primitives/errors.js";

/** Each entry of each `post[fork]` in a gzipped file whose lines are `{name, test}`. */
export async function* readCases(path) {
  // A failure reaches the loop below through the last stream.
  const input = pipeline(createReadStream(path), createGunzip(), () => {});
  try {
    for await (const line of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
      if (line.trim() === "") continue;
      const { name, test } = JSON.parse(line);
      for (const [fork, posts] of Object.entries(test.post)) {
        for (const [index, post] of posts.entries()) yield { name, fork, index, test, post };
      }
    }
  } catch (error) {
    throw new Error(
      `Cannot read ${path} as gzipped lines of {name, test}: ${getErrorMessage(error)}`,
    );
  }
}
