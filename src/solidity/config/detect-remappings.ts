import { existsSync } from "node:fs";
import { join } from "node:path";
import { entriesOf } from "../paths.js";
import type { Remapping } from "../remappings.js";

/** A remapping, with an absolute target, for each dependency under a library folder. */
export function detectRemappings(library: string): Remapping[] {
  return entriesOf(library)
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => {
      const folder = join(library, name);
      const target = existsSync(join(folder, "src")) ? join(folder, "src") : folder;
      return [
        { context: "", prefix: `${name}/`, target },
        ...detectRemappings(join(folder, "lib")),
      ];
    });
}
