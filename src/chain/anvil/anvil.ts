import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { environment } from "../../primitives/environment.js";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { type Child, startChild } from "../../threads/child-process.js";
import { Endpoint } from "../rpc/endpoint.js";
import { foundryBinary } from "./foundry-binary.js";

const START_TIMEOUT_MS = 30_000;
const KEPT_OUTPUT = 16_384;
/** These would have Anvil log otherwise, fork another node, or give a node a key or money. */
const ANVIL_VARIABLE = /^(ANVIL|DAPP|FOUNDRY|MESC|MPP|RUST|TEMPO)_/i;

export type AnvilOptions = {
  /** The loopback address to listen on. */
  host?: string;
  fork?: { url: string; blockNumber?: bigint } | undefined;
  /** Further flags, as Anvil's command line takes them. */
  flags?: string[];
};

export type Anvil = {
  url: string;
  pid: number;
  /** Settles when the process is gone, with the signal or exit code that ended it. */
  ended: Promise<string>;
  stop(): Promise<void>;
};

/** Starts Anvil on a free loopback port. It ends with this process, however that ends. */
export async function startAnvil(options: AnvilOptions = {}): Promise<Anvil> {
  const upstream = options.fork && new Endpoint(options.fork.url);
  const binary = foundryBinary("anvil");
  let child: Child;
  try {
    child = startInOwnFolder(binary, toFlags(options), environmentFor(upstream));
  } catch (error) {
    throw explainFailedStart(getErrorMessage(error), upstream);
  }
  const { ended } = child;
  const { listening, complaints } = watch(child.process as ChildProcessWithoutNullStreams);
  const stop = async (): Promise<void> => {
    child.stop();
    await ended;
  };

  let timeout: string | undefined;
  const timer = setTimeout(() => {
    timeout = `no sign of life in ${START_TIMEOUT_MS / 1000} s`;
    child.stop();
  }, START_TIMEOUT_MS);
  const outcome = await Promise.race([listening, ended]);
  clearTimeout(timer);
  if (typeof outcome === "string")
    throw explainFailedStart(timeout ?? (complaints() || outcome), upstream);
  return { ...outcome, pid: child.process.pid as number, ended, stop };
}

function startInOwnFolder(binary: string, flags: string[], env: NodeJS.ProcessEnv): Child {
  // Anvil reads `.env` and `foundry.toml` from its folder, so it must not run in the project's.
  const folder = mkdtempSync(resolve(tmpdir(), "cupel-anvil-"));
  // It would also look above that folder for a project, where other users may write.
  writeFileSync(join(folder, "foundry.toml"), "");
  return startChild(binary, [...flags, "--cache-path", folder], {
    cwd: folder,
    temporaryFolder: folder,
    isServer: true,
    // Anvil pays a forked node that asks for it out of the user's Tempo wallet, if it finds one.
    env: { ...env, TEMPO_HOME: folder },
  });
}

function explainFailedStart(words: string, upstream: Endpoint | undefined): CupelError {
  const cause = Endpoint.quote(words, upstream);
  return new CupelError(
    "RPC_ERROR",
    upstream
      ? `Anvil could not fork ${upstream.label}: ${cause}. Check the URL, and that the node keeps the state of that block.`
      : `Anvil did not start: ${cause}. Run a node yourself and pass --rpc.`,
  );
}

function environmentFor(upstream: Endpoint | undefined): NodeJS.ProcessEnv {
  const kept = Object.entries(environment.inherited()).filter(([name]) => {
    // Anvil would ask a proxy even for a node on this machine, which the proxy cannot reach.
    const isDetour = upstream?.isLoopback && /^(https?|all)_proxy$/i.test(name);
    return !isDetour && !ANVIL_VARIABLE.test(name);
  });
  return Object.fromEntries(kept);
}

function toFlags({ host = "127.0.0.1", fork, flags = [] }: AnvilOptions): string[] {
  const all = ["--host", host, "--port", "0", "--no-cors", "--color", "never"];
  if (fork) {
    // Anvil takes what follows a URL's last @ for a block, even the host in `user:password@host`.
    all.push("--fork-url", `${fork.url}@latest`);
    // Anvil's disk cache is keyed by chain id and block number, which a development node reuses.
    all.push("--no-storage-caching", "--timeout", "6000", "--retries", "3");
    if (fork.blockNumber !== undefined) all.push("--fork-block-number", `${fork.blockNumber}`);
  }
  return [...all, ...flags];
}

type Watch = { listening: Promise<{ url: string }>; complaints(): string };

/** Follows Anvil's output. It stalls unless both pipes are drained. */
function watch(anvil: ChildProcessWithoutNullStreams): Watch {
  let stderr = "";
  anvil.stderr.setEncoding("utf8").on("data", (text: string) => {
    // Whole lines are dropped: half of a key would not be recognised as one.
    stderr += text;
    if (stderr.length > KEPT_OUTPUT)
      stderr = stderr.slice(stderr.lastIndexOf("\n", stderr.length - KEPT_OUTPUT) + 1);
  });
  const listening = new Promise<{ url: string }>((settle) => {
    let stdout = "";
    let address: string | undefined;
    anvil.stdout.setEncoding("utf8").on("data", (text: string) => {
      if (address) return;
      stdout += text;
      address = /^Listening on (\S+:\d+)\r?\n/m.exec(stdout)?.[1];
      if (address) settle({ url: `http://${address}` });
    });
  });
  return { listening, complaints: () => stderr.trim() };
}
