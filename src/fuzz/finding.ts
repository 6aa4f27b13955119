import type { Narrator } from "./narrator.js";
import type { TestReport } from "./report.js";
import type { Target } from "./target.js";
import type { Replay } from "./testbed/replay.js";

/** A failed test or an optimization target's best value, shrunk and confirmed on a fresh deployment. */
export type Finding = { target: Target; narrator: Narrator; test: TestReport; replay: Replay };
