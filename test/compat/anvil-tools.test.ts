import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Anvil, startAnvil } from "../../src/chain/anvil/anvil.js";
import { resolveServerOptions } from "../../src/mcp/options.js";
import { type Connection, connect } from "../support/client.js";
import { rpc } from "../support/node-front.js";
import { scratch } from "../support/scratch.js";

const B = "0x0000000000000000000000000000000000001234";

let project: string;
let anvil: Anvil;
let cupel: Connection;
beforeAll(async () => {
  project = scratch();
  mkdirSync(join(project, "lib/v4-core/src"), { recursive: true });
  writeFileSync(join(project, "lib/v4-core/src/Pool.sol"), "contract Pool {}");
  anvil = await startAnvil();
  cupel = await connect({ project, flags: ["--compat", "anvil-tools", "--rpc", anvil.url] });
});
afterAll(async () => {
  await cupel.close();
  await anvil.stop();
});

test("serves exactly the nine tools", async () => {
  const { tools } = await cupel.client.listTools();
  expect(tools.map((tool) => tool.name).sort()).toEqual([
    ...["create_snapshot", "impersonate", "read_bytecode", "read_events", "read_source"],
    ...["read_storage", "revert_snapshot", "send_tx", "simulate_tx"],
  ]);
});

test("reads sources under lib/v4-core/src, with JSON as the text", async () => {
  const result = JSON.parse(await cupel.text("read_source", { path: "Pool.sol" }));
  expect(result).toMatchObject({ content: "contract Pool {}", lines: 1 });
});

test("gives a revert in the fields of that server", async () => {
  const call = { to: B, data: "0x", stateOverrides: { [B]: { code: "0x5f5ffd" } } };
  expect(JSON.parse(await cupel.text("simulate_tx", call))).toMatchObject({
    result: "0x",
    reverted: true,
    revertData: "0x",
    error: "Execution reverted",
    gasUsed: "0x520c",
  });
});

test("uses the node at 127.0.0.1:8545 unless told of another", () => {
  expect(resolveServerOptions({ compat: "anvil-tools" }).session.rpc).toBe("http://127.0.0.1:8545");
  expect(
    resolveServerOptions({ compat: "anvil-tools", fork: "mainnet" }).session.rpc,
  ).toBeUndefined();
});

test("sends as any from without impersonate, and as the first account without from", async () => {
  const [first] = await rpc(anvil.url, "eth_accounts");
  await cupel.call("send_tx", { to: B, data: "0x", value: "1 ether" });
  expect((await cupel.call("send_tx", { to: first, data: "0x", from: B })).from).toBe(B);
  expect(await rpc(anvil.url, "eth_accounts")).not.toContain(B);
  await cupel.call("impersonate", { address: B });
  expect((await cupel.call("send_tx", { to: B, data: "0x" })).from.toLowerCase()).toBe(first);
});
