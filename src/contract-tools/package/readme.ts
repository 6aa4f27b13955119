import { checksumAddress } from "../../primitives/bytes.js";
import type { Operation } from "../operations.js";
import { formatDeclaration, summariseOperation } from "../summary.js";
import type { Launch, PackagePlan } from "./plan.js";

export type PackageContents = { name: string; operations: Operation[]; resources: string[] };

export function readme(plan: PackagePlan, contents: PackageContents, launch: Launch): string {
  const { name, operations, resources } = contents;
  const { address, network, chainId } = plan;
  const canWrite = operations.some(({ kind }) => kind !== "read");
  const at = address ? `at \`${checksumAddress(address)}\`` : "at `CONTRACT_ADDRESS`";
  const variables = Object.entries(launch.env);
  const shell = [
    `claude mcp add ${name}`,
    ...variables.map(([key, value]) => `--env ${key}=${quoted(value)}`),
    `-- node ${launch.args.map(quoted).join(" ")}`,
  ];
  const toml = [
    `[mcp_servers.${name}]`,
    'command = "node"',
    `args = ${JSON.stringify(launch.args)}`,
    `env = { ${variables.map(([key, value]) => `${key} = ${JSON.stringify(value)}`).join(", ")} }`,
  ];
  const rows = operations.map((operation) => {
    const summary = summariseOperation(operation);
    const kind = operation.guess ? `${operation.kind}, guessed from bytecode` : operation.kind;
    return `| \`${summary.tool}\` | ${kind} | \`${formatDeclaration(summary)}\` |`;
  });
  const parts = [
    `# ${name}`,
    `An MCP server for the contract ${at}${chainId ? ` on chain ${chainId}` : ""}, written by \`cupel generate\`. It needs Node 20.19 or later.`,
    fenced("sh", "npm install    # builds it too\nRPC_URL=https://… node dist/server.js"),
    "## Add it to a client",
    "Claude Desktop, Cursor and others that take JSON:",
    fenced("json", JSON.stringify({ mcpServers: { [name]: launch } }, undefined, 2)),
    "Claude Code:",
    fenced("sh", shell.join(" ")),
    "Codex, in `config.toml`:",
    fenced("toml", toml.join("\n")),
    "If you move this folder, change the path.",
    "## Settings",
    [
      "| setting | meaning |",
      "| --- | --- |",
      `| \`RPC_URL\`, \`--rpc\` | The node.${network ? " Without one, the network's public node, if it has one." : ""} |`,
      "| `CONTRACT_ADDRESS`, `--address` | Where the contract is. |",
      "| `--network` | Its network's name or chain id. A node of another real network is refused. |",
      "| `--http PORT` | Streamable HTTP at `http://127.0.0.1:PORT/mcp`, in place of stdio. |",
      ...(canWrite ? WRITE_SETTINGS : []),
    ].join("\n"),
    "## Tools",
    canWrite ? writingRules(plan.simulate !== false) : "Every tool only reads, and needs no key.",
    ["| tool | kind | function |", "| --- | --- | --- |", ...rows].join("\n"),
    ...(resources.length > 0
      ? ["## Events", resources.map((uri) => `- \`${uri}\``).join("\n")]
      : []),
    "## Files",
    "`src/server.ts` holds the settings; run `npm run build` after changing it. `abi.json` is read at start-up. `vendor/` holds the copy of cupel that makes the tools.",
  ];
  return `${parts.join("\n\n")}\n`;
}

const WRITE_SETTINGS = [
  "| `PRIVATE_KEY` | Signs on a real network. Anvil and Hardhat need none. |",
  "| `--allow-broadcast` | Without it nothing is sent to a real network. |",
  "| `--read-only` | Leaves out the tools that change state. |",
];

function writingRules(simulates: boolean): string {
  const behaviour = simulates
    ? "simulates, and sends only with `simulate: false`"
    : "**sends** unless it is given `simulate: true`";
  return `Read tools need no key. A write tool ${behaviour}. What fails in simulation is never sent.`;
}

function fenced(language: string, text: string): string {
  return `\`\`\`${language}\n${text}\n\`\`\``;
}

function quoted(word: string): string {
  return /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
