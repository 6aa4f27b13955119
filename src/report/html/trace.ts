import type { WholeTrace } from "../../debug/whole-trace.js";
import { outcomeLines } from "../simulation.js";
import type { HtmlPage } from "./document.js";

/** `outcome` is why it reverted, or what it gave. */
export type TracePage = WholeTrace & { outcome: string };

export function tracePage(trace: WholeTrace): HtmlPage {
  const { simulation } = trace;
  const called = simulation.call.replace(/\(.*/s, "");
  const detail = outcomeLines(simulation)[0]?.replace(/^\w+(: |$)/, "");
  const outcome = simulation.reverted ? detail : `${called} ${detail}`.trim();
  const data: TracePage = { ...trace, outcome: outcome || called };
  return { kind: "trace", title: `Trace of ${called}`, data };
}
