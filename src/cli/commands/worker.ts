import { availableParallelism } from "node:os";
import type { Command } from "commander";
import { interruption } from "../interruption.js";
import { log } from "../output.js";

const EXAMPLES = `
Examples:
  cupel worker --redis redis://10.0.0.5                    serve its campaigns, on every core
  cupel worker --redis "rediss://:$PASSWORD@host" --workers 2

A campaign takes workers with: cupel fuzz Vault.sol --redis redis://10.0.0.5`;

type WorkerFlags = { redis: string; workers?: string };

async function runWorker({ redis, workers }: WorkerFlags): Promise<void> {
  const { readSetting } = await import("../../fuzz/config/settings.js");
  const { runWorker: serve } = await import("../../fuzz/distributed/run-worker.js");
  const { MAX_THREADS } = await import("../../fuzz/distributed/protocol.js");
  const given = workers ?? Math.min(availableParallelism(), MAX_THREADS);
  const threads = readSetting("workers", given, "--workers") as number;
  await serve({ url: redis, threads, signal: interruption(), note: log });
}

export function addWorkerCommand(program: Command): void {
  program
    .command("worker")
    .description("lend this machine to the campaigns of a Valkey or Redis server")
    .requiredOption("--redis <url>", "the server, as redis://… or rediss://…")
    .option("--workers <count>", "threads (default: one per core)")
    .addHelpText("after", EXAMPLES)
    .action(runWorker);
}
