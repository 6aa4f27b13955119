// `solc --standard-json` for forge, answered from the artifacts in a folder. Compiling Uniswap's
// tests with npm's compiler would take an hour.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const out = process.argv[2];
const paths = Object.keys(JSON.parse(await text(process.stdin)).sources);
const sources = Object.fromEntries(paths.map((path, id) => [path, { id }]));
const contracts = {};
for (const file of readdirSync(out, { recursive: true })) {
  if (!/\.sol[\\/].*\.json$/.test(file)) continue;
  const { abi, metadata, rawMetadata, ...code } = JSON.parse(readFileSync(join(out, file), "utf8"));
  const [path, name] = Object.entries(metadata?.settings.compilationTarget ?? {})[0] ?? [];
  if (!sources[path]) continue;
  const { bytecode, deployedBytecode, methodIdentifiers } = code;
  const evm = { bytecode, deployedBytecode, methodIdentifiers };
  contracts[path] = { ...contracts[path], [name]: { abi, metadata: rawMetadata, evm } };
}
process.stdout.write(JSON.stringify({ sources, contracts }));
