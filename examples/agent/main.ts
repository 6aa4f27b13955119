// Watches a fuzzing campaign, and when it stalls asks a model for sequences to inject.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import Anthropic from "@anthropic-ai/sdk";
import { proposeSequences } from "./adviser.js";
import { Campaign, Refusal } from "./campaign.js";

type Settings = { url: string; model: string; poll: number; stall: number; rounds: number };

/** Models and contracts choose some of this text, and must not reach the terminal's controls. */
function say(line: string): void {
  process.stdout.write(`${line.replace(/[\p{Cc}\p{Cf}]+/gu, " ")}\n`);
}

function readSettings(): Settings {
  const { values } = parseArgs({
    options: {
      model: { type: "string", default: "claude-sonnet-5-6" },
      poll: { type: "string", default: "30" },
      stall: { type: "string", default: "60" },
      rounds: { type: "string", default: "20" },
    },
  });
  const number = (name: "poll" | "stall" | "rounds"): number => {
    const value = Number(values[name]);
    if (value > 0 && value <= 1e6) return value;
    throw new Error(`--${name} must be a number above 0, and a million at most.`);
  };
  if (!process.env.ANTHROPIC_API_KEY) throw new Error("Set ANTHROPIC_API_KEY to your API key.");
  const url = process.env.ECHIDNA_MCP_URL || "http://127.0.0.1:8080/mcp";
  return {
    url,
    model: values.model,
    poll: number("poll"),
    stall: number("stall"),
    rounds: number("rounds"),
  };
}

/** Gives what became of each sequence. */
async function replaceInjections(campaign: Campaign, sequences: string[]): Promise<string[]> {
  if (sequences.length === 0) return ["The model proposed nothing."];
  // Otherwise the fuzzer would share its time among all that was ever proposed.
  await campaign.clear();
  const outcomes: string[] = [];
  for (const sequence of sequences) {
    try {
      await campaign.inject(sequence);
      outcomes.push(`Injected: ${sequence}`);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      outcomes.push(`Refused: ${sequence} (${error.message})`);
    }
  }
  return outcomes;
}

async function watch(campaign: Campaign, settings: Settings, signal: AbortSignal): Promise<void> {
  const { model, poll, stall, rounds } = settings;
  const anthropic = new Anthropic();
  let outcomes: string[] = [];
  let askedAt = Number.NEGATIVE_INFINITY;
  for (let round = 0; ; await sleep(poll * 1000, undefined, { signal })) {
    // Echidna's server goes away when its campaign ends.
    const status = await campaign.status().catch((error) => {
      if (error instanceof Refusal || error instanceof SyntaxError) throw error;
    });
    if (!status) return say("The campaign no longer answers.");
    const { iterations, coverage_points, tests_failed, tests_total, injections } = status;
    say(
      `${iterations} calls, ${coverage_points} points covered, ${tests_failed} of ${tests_total} tests failed`,
    );
    if (status.running === false) return say("The campaign has ended.");

    // A round gets as long to help as the fuzzer got by itself.
    const idle = Math.min(
      status.time_since_last_coverage_sec,
      (performance.now() - askedAt) / 1000,
    );
    if (idle < stall) continue;
    if (++round > rounds) return say("The last round is over. The campaign goes on.");
    const lastRound = JSON.stringify({ outcomes, injections });
    const evidence = { ...(await campaign.evidence()), lastRound };
    const sequences = await proposeSequences(
      anthropic,
      { model, isCupel: campaign.isCupel, evidence },
      signal,
    );
    outcomes = await replaceInjections(campaign, sequences);
    for (const outcome of outcomes) say(outcome);
    askedAt = performance.now();
  }
}

async function main(signal: AbortSignal): Promise<void> {
  const settings = readSettings();
  const campaign = await Campaign.open(settings.url).catch(() => {
    throw new Error(
      "No campaign answers at ECHIDNA_MCP_URL. Start one with: cupel fuzz C.sol --server 8080",
    );
  });
  await watch(campaign, settings, signal).finally(() => campaign.close());
}

const interruption = new AbortController();
process.once("SIGINT", () => interruption.abort());
main(interruption.signal).catch((error: Error) => {
  if (interruption.signal.aborted) return;
  process.stderr.write(`${error.message}\n`);
  process.exitCode = 1;
});
