import { keccak256, pad, toBytes, toHex } from "viem/utils";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Chains } from "./chains.js";
import type { Node } from "./node.js";
import { fetchImplementation } from "./proxy.js";

const TARGET = "0xbebebebebebebebebebebebebebebebebebebebe";
const DELEGATES = "0x5f5f5f5f5f5ff4";
const chains = new Chains({});
let node: Node;
let count = 0x1000;

beforeAll(async () => {
  node = await chains.node();
});
afterAll(() => chains.close());

const computeHash = (name: string) => BigInt(keccak256(toBytes(name)));
const IMPLEMENTATION = computeHash("eip1967.proxy.implementation") - 1n;
const BEACON = computeHash("eip1967.proxy.beacon") - 1n;

async function account(code: string, slot?: bigint, value?: `0x${string}`) {
  const address = toHex(count++, { size: 20 });
  await node.request("anvil_setCode", [address, code]);
  if (value) await node.request("anvil_setStorageAt", [address, slot, pad(value)]);
  return address;
}

test("the code of EIP-1167 and of EIP-7702 names its target", async () => {
  const clone = `0x363d3d373d3d3d363d73${TARGET.slice(2)}5af43d82803e903d91602b57fd5bf3`;
  const short = `0x363d3d373d3d3d363d6f${"be".repeat(16)}5af43d82803e903d91602757fd5bf3`;
  expect(await fetchImplementation(node, await account(clone))).toBe(TARGET);
  expect(await fetchImplementation(node, await account(short))).toBe(
    `0x00000000${"be".repeat(16)}`,
  );
  expect(await fetchImplementation(node, await account(`0xef0100${TARGET.slice(2)}`))).toBe(TARGET);
});

test("the slots of EIP-1967 and EIP-1822 name the implementation", async () => {
  for (const slot of [IMPLEMENTATION, computeHash("PROXIABLE")]) {
    expect(await fetchImplementation(node, await account(DELEGATES, slot, TARGET))).toBe(TARGET);
  }
});

test("a beacon is asked, and one that reverts names nothing", async () => {
  const beacon = await account(`0x73${TARGET.slice(2)}5f5260205ff3`);
  expect(await fetchImplementation(node, await account(DELEGATES, BEACON, beacon))).toBe(TARGET);
  const broken = await account("0x5f5ffd");
  expect(await fetchImplementation(node, await account(DELEGATES, BEACON, broken))).toBeUndefined();
});

test("code that cannot delegate is no proxy, whatever its slots claim", async () => {
  const impostor = await account("0x60f400", IMPLEMENTATION, TARGET);
  expect(await fetchImplementation(node, impostor)).toBeUndefined();
});
