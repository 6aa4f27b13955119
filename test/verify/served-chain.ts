import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { type Connection, connect } from "../support/client.js";
import { type Exchange, likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { B, startVerifyChain, type VerifyChain } from "../support/verify-chain.js";

export const PACKED = { keeper: B, tick: -2, tag: "0xbeef", live: true };

// A test file that imports these gets a chain and a server of its own.
export let chain: VerifyChain;
export let server: Connection;
export let packed: string;
beforeAll(async () => {
  chain = await startVerifyChain();
  packed = await chain.deploy("Packed");
  server = await connect({ ...chain.server, flags: [...chain.server.flags, "--allow-scripts"] });
});
afterAll(async () => {
  await server.close();
  await chain.stop();
});

export const verifyPacked = (fields: object = {}) =>
  server.call("verify_deployment", {
    address: packed,
    contract: "Packed",
    storage: PACKED,
    ...fields,
  });
export const getValues = (entries) =>
  Object.fromEntries(entries.map((e) => [e.variable ?? e.slot, e.value]));

export const cloneInitCode = (target: string) =>
  `0x3d602d80600a3d3981f3363d3d373d3d3d363d73${target.slice(2)}5af43d82803e903d91602b57fd5bf3`;

export async function fetchStorage(address: string) {
  const { entries } = await server.call("dump_storage", { address });
  return getValues(entries.filter(({ variable }) => !/from byte/.test(variable)));
}

export async function edit(address: string, change: (code: string) => string) {
  const code = await rpc(chain.url, "eth_getCode", address, "latest");
  expect(change(code)).not.toBe(code);
  await rpc(chain.url, "anvil_setCode", address, change(code));
  await rpc(chain.url, "evm_mine");
}

/** Runs the texts of some files in one process, at the latest block. */
export async function verdictsOn(...sources: string[]) {
  const imports = sources.map((source, i) => {
    writeFileSync(join(chain.folder, `part${i}.ts`), source);
    return `await import("./part${i}.ts").catch(() => {});`;
  });
  writeFileSync(join(chain.folder, "parts.ts"), imports.join(""));
  const file = { file: "parts.ts", blockNumber: "latest" };
  return (await server.call("verify_deployment", file)).verdicts;
}

export const without = (field: string, source: string) =>
  source.replace(new RegExp(String.raw`^ {2}${field}: .*?^ {2}[\]}],$`, "ms"), "");

export async function frontWith(handle: (exchange: Exchange) => unknown, method: string) {
  const honest = likeRealNetwork(chain.url);
  const front = await startFront((exchange) =>
    (exchange.method === method ? handle : honest)(exchange),
  );
  onTestFinished(front.stop);
  return front.url;
}

export const tampering = (method: string, edit: (result) => void) =>
  frontWith(async ({ ask, result }) => {
    const reply = (await ask(chain.url)).result;
    edit(reply);
    result(reply);
  }, method);
