import type { Simulation } from "../debug/simulation.js";
import { count } from "../primitives/wording.js";
import { outcomeLines, renderSimulation } from "./simulation.js";
import { tokensInAll, within } from "./tokens.js";

const BRIEF_LINE_TOKENS = 45;

/** The step that broke in full; the others in full too while they fit, else in brief. */
export function renderBundle(
  results: Simulation[],
  budget: number,
  lookUpWith = "get_simulation",
): string {
  const failedAt = results.findIndex(({ reverted }) => reverted);
  const broken = results[failedAt];
  const later = failedAt < results.length - 1 ? " Later steps ran without its effects." : "";
  const verdict = broken
    ? `Step ${failedAt + 1} of ${results.length} (index ${failedAt}) broke the bundle.${later}`
    : `The bundle succeeded: ${count(results.length, "step")}.`;
  const warned = results.flatMap(({ warnings }, index) => (warnings ? [index + 1] : []));
  const doubts =
    warned.length > 0 ? [`Warning: read the warnings of step ${warned.join(", ")}.`] : [];

  const texts = results.map(brief);
  let left = budget - 150 - tokensInAll(texts) - 10 * results.length;
  const order = [...results.keys()].sort((a, b) => Number(b === failedAt) - Number(a === failedAt));
  let isAbridged = false;
  for (const index of order) {
    const result = results[index] as Simulation;
    const room = left + tokensInAll([texts[index] as string]);
    const full = renderSimulation(result, index === failedAt ? room : budget);
    const cost = tokensInAll(full.split("\n"));
    if (index === failedAt || cost <= room) [texts[index], left] = [full, room - cost];
    else isAbridged = true;
  }
  const steps = texts.map((text, index) => `── Step ${index + 1} ──\n${text}`);
  const rest = `Some steps are in brief. ${lookUpWith} shows one in full, and so does maxTraceNodes past 200.`;
  return [[...doubts, verdict].join("\n"), ...steps, ...(isAbridged ? [rest] : [])].join("\n\n");
}

function brief(result: Simulation): string {
  const saved = result.simulationId ? `, saved as ${result.simulationId}` : "";
  const lines = [outcomeLines(result)[0] as string, result.call];
  const facts = `${BigInt(result.gasUsed)} gas${saved}`;
  return [...lines.map((line) => within(line, BRIEF_LINE_TOKENS)), facts].join("\n");
}
