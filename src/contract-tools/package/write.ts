import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { describeInput } from "../../abi/invalid-input.js";
import { Endpoint } from "../../chain/rpc/endpoint.js";
import { checksumAddress } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { writeTogether } from "../../store/atomic.js";
import { prefixed, snakeCase } from "../names.js";
import { listEventStreams, listOperations } from "../operations.js";
import { selectOperations } from "../selection.js";
import type { Launch, PackagePlan } from "./plan.js";
import { readme } from "./readme.js";
import { packRuntime, type Runtime } from "./runtime.js";

export type GeneratedPackage = {
  name: string;
  folder: string;
  files: string[];
  tools: string[];
  resources: string[];
  clientConfig: { mcpServers: Record<string, Launch> };
  notes: string[];
};

const TSCONFIG = {
  compilerOptions: {
    target: "es2023",
    module: "nodenext",
    types: ["node"],
    rootDir: "src",
    outDir: "dist",
    strict: true,
    skipLibCheck: true,
  },
  include: ["src"],
};

/** Writes a package that serves one contract. It holds settings and cupel itself, and no logic. */
export async function writePackage(plan: PackagePlan): Promise<GeneratedPackage> {
  const { folder, contract, address, rpc } = plan;
  const name = packageName(plan);
  const operations = selectOperations(listOperations(contract), plan);
  const streams = plan.events === false ? [] : listEventStreams(contract);
  const resources = streams.map((stream) => `events://${prefixed("", stream.name)}`);
  const url = rpc === undefined ? undefined : keylessUrl(rpc);
  const env = { RPC_URL: url ?? "https://…", ...(!address && { CONTRACT_ADDRESS: "0x…" }) };
  const launch: Launch = { command: "node", args: [join(folder, "dist", "server.js")], env };

  const runtime = await packRuntime();
  const { contractName, abi, userdoc, devdoc, guessed } = contract;
  const files = new Map<string, string | Uint8Array>([
    ["package.json", json(getManifest(name, runtime))],
    ["tsconfig.json", json(TSCONFIG)],
    ["src/server.ts", serverSource(name, { ...plan, rpc: url })],
    ["abi.json", json({ contractName, abi, userdoc, devdoc, guessed })],
    ["README.md", readme(plan, { name, operations, resources }, launch)],
    [".gitignore", "node_modules/\ndist/\n.env\n"],
    [runtime.path, runtime.archive],
  ]);
  if (!plan.force) await refuseToOverwrite(folder, [...files.keys()]);
  await writeTogether(new Map([...files].map(([path, content]) => [join(folder, path), content])));

  return {
    name,
    folder,
    files: [...files.keys()],
    tools: operations.map((operation) => prefixed("", operation.name)),
    resources,
    clientConfig: { mcpServers: { [name]: launch } },
    notes: [
      ...contract.notes,
      ...(address ? [] : ["No --address was given, so the server needs CONTRACT_ADDRESS."]),
      ...(rpc && !url ? ["The node's URL may hold a key, so it is in no file. Set RPC_URL."] : []),
    ],
  };
}

function packageName({ name, contract }: PackagePlan): string {
  const words = snakeCase(name ?? `${contract.contractName?.slice(0, 40) ?? "contract"} mcp`);
  if (name !== undefined && (words === "" || words === "cupel" || words.length > 64)) {
    const message = `--name is ${describeInput(name)}. Give up to 64 letters, digits and hyphens, other than "cupel".`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  return name !== undefined && /^[a-z0-9][a-z0-9_-]*$/.test(name)
    ? name
    : words.replaceAll("_", "-");
}

/** Providers put keys even in host names, so only a bare local URL is written down. */
function keylessUrl(rpc: string): string | undefined {
  const { label, isLoopback } = new Endpoint(rpc);
  return isLoopback && label === rpc.replace(/\/$/, "") ? label : undefined;
}

function getManifest(name: string, { path, engines, devDependencies }: Runtime): object {
  return {
    name,
    version: "1.0.0",
    private: true,
    type: "module",
    engines,
    bin: { [name]: "dist/server.js" },
    scripts: { build: "tsc", prepare: "tsc", start: "node dist/server.js" },
    dependencies: { cupel: `file:${path}` },
    devDependencies,
  };
}

function serverSource(name: string, plan: PackagePlan): string {
  const { network, rpc, filter, readOnly = false, events = true, simulate = true } = plan;
  const address = plan.address && checksumAddress(plan.address);
  const settings = { name, address, network, rpc, readOnly, filter, events, simulate };
  return [
    "#!/usr/bin/env node",
    'import { fileURLToPath } from "node:url";',
    'import { serveContract } from "cupel/serve";',
    "",
    "await serveContract({",
    '  abi: fileURLToPath(new URL("../abi.json", import.meta.url)),',
    ...Object.entries(settings).flatMap(([key, value]) =>
      value === undefined ? [] : `  ${key}: ${JSON.stringify(value)},`,
    ),
    "});",
    "",
  ].join("\n");
}

async function refuseToOverwrite(folder: string, paths: string[]): Promise<void> {
  const present: string[] = [];
  for (const path of paths) {
    if (await lstat(join(folder, path)).catch(() => undefined)) present.push(path);
  }
  if (present.length === 0) return;
  const message = `Nothing was written: ${folder} already has ${present.join(", ")}. Choose another --output, or add --force to overwrite.`;
  throw new CupelError("WRITE_ERROR", message);
}

function json(value: object): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}
