import type { SimulationSummary } from "../debug/simulation.js";

type Paging = { page: number; total?: number; nextPage?: number };

/** A page of saved simulations, a line each. */
export function renderSummaries(
  summaries: SimulationSummary[],
  { page, total, nextPage }: Paging,
): string {
  const inAll = total ? ` (${total} in all)` : "";
  if (summaries.length === 0) return `No saved simulations on page ${page}${inAll}.`;
  const lines = summaries.map((summary) => {
    const { simulationId, savedAt, call, reverted, revertReason, chainId, blockNumber } = summary;
    const outcome = reverted ? `reverted: ${revertReason}` : "success";
    const place = `chain ${chainId}, block ${blockNumber}`;
    return `  ${simulationId} ${savedAt} (${place}) ${call} → ${outcome}`;
  });
  const next = nextPage ? [`More on page ${nextPage}.`] : [];
  return [`Saved simulations, page ${page}, newest first${inAll}:`, ...lines, ...next].join("\n");
}
