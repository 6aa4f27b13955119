import { afterEach, expect, test, vi } from "vitest";
import { locateNode } from "./networks.js";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["mainnet", "MAINNET_RPC_URL", 1n],
  ["Ethereum", "MAINNET_RPC_URL", 1n],
  ["mainnet", "ETHEREUM_RPC_URL", 1n],
  ["arbitrum-sepolia", "ARBITRUM_SEPOLIA_RPC_URL", 421_614n],
  ["8453", "BASE_RPC_URL", 8453n],
  ["our-devnet", "OUR_DEVNET_RPC_URL", undefined],
])("%s is found through %s", async (name, variable, chainId) => {
  for (const other of ["MAINNET_RPC_URL", "ETHEREUM_RPC_URL"]) vi.stubEnv(other, "");
  vi.stubEnv(variable, "http://node.example/");
  const { url, network } = await locateNode(name);
  expect([url, network?.chainId]).toEqual(["http://node.example/", chainId]);
});

test("without a variable a network has its public node", async () => {
  vi.stubEnv("BASE_RPC_URL", "");
  expect((await locateNode("base")).url).toBe("https://mainnet.base.org");
});

test("a mistyped network suggests the nearest", async () => {
  await expect(locateNode("arbitrun")).rejects.toThrow("Did you mean arbitrum?");
});
