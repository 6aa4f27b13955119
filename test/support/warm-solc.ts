// Loading npm's solc takes longer than most tests do, so one run loads it once. The tests find it
// on the PATH, as a native solc. Those that are about the bundled one use `withoutWarmSolc`.
// Its outputs are kept in node_modules/.cache, so a later run compiles only what has changed.
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { SoljsonThread } from "../../dist/project/compiler/soljson-thread.js";
import { BUNDLED_VERSION } from "../../dist/project/compiler/versions.js";
import { writeAtomically } from "../../dist/store/atomic.js";
import { contentKey } from "../../dist/store/cache.js";

const BUNDLED = {
  version: BUNDLED_VERSION,
  kind: "soljson",
  path: createRequire(import.meta.url).resolve("solc/soljson.js"),
} as const;

const KEPT = fileURLToPath(new URL("../../node_modules/.cache/warm-solc", import.meta.url));

export default async function setup() {
  if (process.platform === "win32") return;
  const folder = mkdtempSync(join(tmpdir(), "cupel-warm-solc-"));
  mkdirSync(KEPT, { recursive: true });
  const idle: SoljsonThread[] = [];
  const outputs = new Map<string, Promise<string>>();
  const closing = new AbortController();

  async function compile(input: string) {
    const path = join(KEPT, contentKey(BUNDLED_VERSION, input));
    if (existsSync(path)) return readFileSync(path, "utf8");
    const thread = idle.pop() ?? new SoljsonThread();
    const output = await thread.compile(BUNDLED, input, closing.signal);
    idle.push(thread);
    await writeAtomically(path, output);
    return output;
  }

  // Bash cannot close half of a connection, so a NUL ends the input.
  const server = createServer((connection) => {
    const chunks: Buffer[] = [];
    connection.on("error", () => {});
    connection.on("data", async (chunk) => {
      chunks.push(chunk);
      if (chunk.at(-1) !== 0) return;
      const input = Buffer.concat(chunks).subarray(0, -1).toString();
      if (!outputs.has(input)) outputs.set(input, compile(input));
      connection.end(await outputs.get(input)?.catch(() => ""));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const program = `#!/bin/bash
if [ "$1" = --version ]; then echo "Version: ${BUNDLED_VERSION}+commit.00000000.Linux.g++"; exit; fi
exec 3<>/dev/tcp/127.0.0.1/${server.address().port}
{ cat; printf '\\0'; } >&3
exec cat <&3
`;
  writeFileSync(join(folder, "solc"), program, { mode: 0o755 });
  process.env.CUPEL_WARM_SOLC = folder;
  process.env.PATH = folder + delimiter + process.env.PATH;

  return async () => {
    closing.abort();
    server.close();
    await Promise.all(idle.map((thread) => thread.stop()));
    rmSync(folder, { recursive: true, force: true });
  };
}
