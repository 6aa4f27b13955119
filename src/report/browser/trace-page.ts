import type { InnerCall, Simulation } from "../../debug/simulation.js";
import { grouped } from "../../primitives/wording.js";
import type { TracePage } from "../html/trace.js";
import { type Child, fill, h, styled } from "./dom.js";
import { goTo, show } from "./frame.js";
import { badge, code, facts, headline, hint, list, notices, section, table } from "./parts.js";
import { account } from "./trace/call-row.js";
import { Calls } from "./trace/calls.js";
import { getEffects } from "./trace/effects.js";
import { flameGraph } from "./trace/flame.js";

function getOrigin({ txHash, matchesReceipt }: Simulation): Child {
  if (!txHash) return "Simulated only: nothing was sent";
  const check = matchesReceipt
    ? badge("good", "Status, gas and logs match the receipt")
    : badge("bad", "Does not match the receipt");
  return ["Replay of ", code(txHash), " ", check];
}

function summary({ simulation, outcome }: TracePage): Child {
  const { reverted, call, explanation, from, gasUsed, chainId, hardfork } = simulation;
  const isDoubted = simulation.warnings !== undefined;
  const verdict = reverted
    ? badge("bad", "Reverted")
    : badge(isDoubted ? "warning" : "good", "Success");
  const [, gist, detail] = /^(.*?)((?:\(| returns | creates ).*)?$/s.exec(outcome) ?? [];
  return headline(
    verdict,
    [gist, code(detail)],
    notices("warning", "Warning", simulation.warnings ?? []),
    explanation && h("p", "", explanation),
    h("p", "subject", code(call)),
    facts("across", [
      ["From", account(from, simulation.contracts)],
      ["Gas used", grouped(BigInt(gasUsed))],
      ["Block", simulation.blockNumber],
      ["Chain", chainId],
      ["Rules", hardfork],
      ["Origin", getOrigin(simulation)],
    ]),
  );
}

function innerRow(call: InnerCall, { contracts }: Simulation): Child[] {
  const tag = call.delegates && h("span", "tag", "delegatecall");
  const text = h("div", "", tag, " ", code(call.text));
  return [
    styled(text, { "padding-left": `${call.depth}em` }),
    account(call.to, contracts),
    call.value && `${call.value} wei`,
  ];
}

void show<TracePage>("trace", (page, { main }) => {
  const { simulation, rows } = page;
  const { innerCalls = [], notes = [], reverted } = simulation;
  const calls = new Calls(page);
  const callSection = section("Calls", calls.element);
  const showRow = (index: number): void => {
    calls.reveal(index);
    goTo(callSection);
  };
  const effects = getEffects(simulation).map(([title, content]) => section(title, content));
  const nothing = reverted
    ? "It reverted, so it leaves no transfer, no change of storage and no event."
    : "It makes no transfer, changes no storage and emits no event.";
  const inner = innerCalls.map((call) => innerRow(call, simulation));
  fill(
    main,
    summary(page),
    callSection,
    inner.length > 0 && section("Calls in the calldata", table(["Call", "To", "Value"], inner)),
    effects.length > 0 ? effects : section("Effects", hint(nothing)),
    section("Gas", flameGraph(rows, showRow)),
    notes.length > 0 && section("Notes", list(notes)),
  );
});
