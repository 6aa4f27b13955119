import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Node } from "../../src/chain/node.js";
import { Endpoint } from "../../src/chain/rpc/endpoint.js";
import { senderOn } from "../../src/chain/transactions/sender.js";
import { type Front, startFront } from "../support/node-front.js";

let front: Front;
let node: Node;

beforeEach(async () => {
  front = await startFront(({ result }) => result("Geth/v1.16.0-stable"));
  node = new Node({ endpoint: new Endpoint(front.url) });
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await front.stop();
});

test.each([
  ["", /needs a key. Set PRIVATE_KEY/],
  ["test test test junk", /^PRIVATE_KEY is not hex\. A private key is 0x and 64 hex digits\.$/],
  [`0x${"f".repeat(64)}`, /^PRIVATE_KEY is outside the range of secp256k1\./],
])("on a real network PRIVATE_KEY=%j is refused by name", async (key, message) => {
  vi.stubEnv("PRIVATE_KEY", key);
  await expect(senderOn(node, { allowBroadcast: true })).rejects.toThrow(message);
});

test("a key is taken without 0x, as wallets export it", async () => {
  // Anvil's first account.
  vi.stubEnv("PRIVATE_KEY", "ac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80\r\n");
  const { address } = await senderOn(node, { allowBroadcast: true });
  expect(address).toBe("0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266");
});
