// Refreshes the snapshot of the public surface. It drops no promise unless it is given --breaking.
import { readFileSync } from "node:fs";
import { writeAtomically } from "../../dist/store/atomic.js";
import { getBreaks } from "./breaks.js";
import { SNAPSHOT, surface } from "./surface.js";

const text = await surface();
const breaks = getBreaks(readFileSync(SNAPSHOT, "utf8"), text);
for (const line of breaks) console.error(line);
if (breaks.length === 0 || process.argv.includes("--breaking")) {
  await writeAtomically(SNAPSHOT, text);
} else {
  console.error("These break a promise. Undo them, or run: npm run surface -- --breaking");
  process.exitCode = 1;
}
