import { resolve } from "node:path";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import { ancestors, isInside, realPath } from "../project/sources/paths.js";

/** A path that a model chose, which must not lead out of the project. It need not exist yet. */
export function pathInProject(root: string, given: string): string {
  const path = resolve(root, given);
  if (isInside(root, ancestors(path).map(realPath).find(Boolean) ?? path)) return path;
  const message = `${sanitize(given)} is outside the project. Give a path within it.`;
  throw new CupelError("PATH_TRAVERSAL", message);
}
