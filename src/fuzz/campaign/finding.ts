import type { TestInfo } from "../oracles/oracle.js";
import type { Replay } from "../replay/replay-finding.js";
import type { TestReport } from "./report.js";
import type { Target } from "./target.js";
import type { TraceFormatter } from "./trace-formatter.js";

/** A failed test or an optimization target's best value, shrunk and confirmed on a fresh deployment. */
export type Finding = {
  target: Target;
  formatter: TraceFormatter;
  test: TestReport;
  kind: TestInfo["kind"];
  replay: Replay;
};
