import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { environment } from "../../primitives/environment.js";
import { CupelError } from "../../primitives/errors.js";
import { shipped } from "../../primitives/shipped.js";
import { Endpoint } from "../rpc/endpoint.js";
import { foundryBinary } from "./foundry-binary.js";

const START_TIMEOUT_MS = 30_000;
const KEPT_OUTPUT = 16_384;
/** These would have Anvil log otherwise, fork another node, or give a node a key or money. */
const ANVIL_VARIABLE = /^(ANVIL|DAPP|FOUNDRY|MESC|MPP|RUST|TEMPO)_/i;

export type AnvilOptions = {
  /** The loopback address to listen on. */
  host?: string | undefined;
  fork?: { url: string; blockNumber?: bigint | undefined } | undefined;
  /** Further flags, as Anvil's command line takes them. */
  flags?: string[] | undefined;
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
  const guard = spawn(
    process.execPath,
    [fileURLToPath(shipped("chain/anvil/guard.js")), foundryBinary("anvil"), ...toFlags(options)],
    { env: environmentFor(upstream), windowsHide: true },
  );
  guard.stdin.on("error", () => {});
  const { listening, ended, complaints } = watch(guard);
  const stop = async (): Promise<void> => {
    guard.stdin.end();
    await ended;
  };

  const timer = setTimeout(stop, START_TIMEOUT_MS);
  const outcome = await Promise.race([listening, ended]);
  clearTimeout(timer);
  if (typeof outcome !== "string") return { ...outcome, ended, stop };

  const timedOut = guard.stdin.writableEnded;
  const said = timedOut ? `no sign of life in ${START_TIMEOUT_MS / 1000} s` : complaints();
  const cause = Endpoint.quote(said || outcome, upstream);
  throw new CupelError(
    "RPC_ERROR",
    upstream
      ? `Anvil could not fork ${upstream.label}: ${cause}. Check the URL, and that the node keeps the state of that block.`
      : `Anvil did not start: ${cause}. Run a node yourself and pass --rpc.`,
  );
}

function environmentFor(upstream: Endpoint | undefined): Record<string, string | undefined> {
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

type Watch = {
  listening: Promise<{ url: string; pid: number }>;
  ended: Promise<string>;
  complaints(): string;
};

/** Follows the output of the guard and of Anvil, which stalls unless both pipes are drained. */
function watch(guard: ChildProcessWithoutNullStreams): Watch {
  let stdout = "";
  let stderr = "";
  let url: string | undefined;
  let child: { pid: number; folder: string } | undefined;

  const listening = new Promise<{ url: string; pid: number }>((resolve) => {
    const check = (): void => {
      if (url && child) resolve({ url, pid: child.pid });
    };
    guard.stdout.setEncoding("utf8").on("data", (text: string) => {
      if (url) return;
      stdout += text;
      const address = /^Listening on (\S+:\d+)\r?\n/m.exec(stdout)?.[1];
      if (address) url = `http://${address}`;
      check();
    });
    guard.stderr.setEncoding("utf8").on("data", (text: string) => {
      // Whole lines are dropped: half of a key would not be recognised as one.
      stderr += text;
      if (stderr.length > KEPT_OUTPUT)
        stderr = stderr.slice(stderr.lastIndexOf("\n", stderr.length - KEPT_OUTPUT) + 1);
      const [, pid, folder] = /^guard: started (\d+) in (.+)\n/m.exec(stderr) ?? [];
      if (pid && folder) child ??= { pid: Number(pid), folder };
      check();
    });
  });

  const ended = new Promise<string>((resolve) => {
    guard.on("error", (error) => resolve(error.message));
    guard.on("exit", (_code, signal) => {
      if (signal && child) void endOrphan(child);
    });
    guard.on("close", (code, signal) => {
      resolve(/^guard: ended (.+)$/m.exec(stderr)?.[1] ?? signal ?? `exit code ${code}`);
    });
  });

  return { listening, ended, complaints: () => stderr.replace(/^guard: .*$/gm, "").trim() };
}

/** Does the guard's work when the guard itself was killed. */
async function endOrphan({ pid, folder }: { pid: number; folder: string }): Promise<void> {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It went with the guard.
  }
  await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
}
