import type { Simulation, TraceNode } from "../debug/simulation.js";
import { isFatal } from "./fit-rows.js";

const STRING_OR_ADDRESS = /"(?:[^"\\]|\\.)*"|\b0x[0-9a-fA-F]{40}\b/g;
const LONG_BYTES = /\b(0x[0-9a-f]{16})[0-9a-f]{140,}(… \(cut at \d+ of \d+ bytes\))?/g;

/**
 * The call tree in fewer words: an address takes as many tokens as a line of prose. Those that the
 * report gives elsewhere go by name, and a reason that was passed on is given where it began.
 */
export function shortRows(simulation: Simulation, isWhole: boolean): TraceNode[] {
  const { callTrace = [], contracts, from } = simulation;
  const all = Object.values(contracts);
  const isAmbiguous = (name: string): boolean => all.indexOf(name) !== all.lastIndexOf(name);
  const names = new Map<string, string>([[from, "tx.origin"]]);
  for (const [address, name] of Object.entries(contracts)) {
    names.set(address, isAmbiguous(name) ? `${name} ${ends(address)}` : name);
  }
  const named = (text: string): string => {
    const short = isWhole ? text : text.replace(LONG_BYTES, "$1… (cut)");
    return short.replace(STRING_OR_ADDRESS, (found) => names.get(found) ?? found);
  };
  const fatal = callTrace.filter(isFatal);

  return callTrace.map((row) => {
    const { outcome, ...rest } = row;
    const inner = isFatal(row) ? fatal[fatal.indexOf(row) + 1] : undefined;
    const isPassedOn = inner !== undefined && inner.outcome === outcome;
    const twin = row.to && isAmbiguous(contracts[row.to] ?? "") ? ` at ${ends(row.to)}` : "";
    return {
      ...rest,
      text: named(row.text) + twin,
      ...(outcome !== undefined && !isPassedOn && { outcome: named(outcome) }),
    };
  });
}

function ends(address: string): string {
  return `${address.slice(0, 6)}…${address.slice(-4)}`;
}
