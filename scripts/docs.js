// Writes docs/tools.md.
import { writeAtomically } from "../dist/store/atomic.js";
import { toolReference } from "./tool-reference.js";

await writeAtomically("docs/tools.md", toolReference());
