import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeDeployData, encodeFunctionData, getAddress, parseAbi } from "viem";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { openProject } from "../../src/project/project.js";
import { copyFixtures } from "./fixtures.js";
import { likeRealNetwork, rpc, startFront } from "./node-front.js";
import { installed, scratch } from "./scratch.js";

export const B = "0x0000000000000000000000000000000000001234";

export type VerifyChain = Awaited<ReturnType<typeof startVerifyChain>>;

export const calldata = (signature: string, ...args: unknown[]) =>
  encodeFunctionData({ abi: parseAbi([`function ${signature}`]), args });

export async function transact(url: string, fields: object) {
  const [from] = await rpc(url, "eth_accounts");
  const hash = await rpc(url, "eth_sendTransaction", { from, gas: "0x1c00000", ...fields });
  for (;;) {
    const receipt = await rpc(url, "eth_getTransactionReceipt", hash);
    if (receipt?.status === "0x0") throw new Error("The transaction reverted.");
    if (receipt) return receipt;
  }
}

/** An Anvil behind a front with standard methods only, and a project with OpenZeppelin's sources. */
export async function startVerifyChain() {
  const folder = scratch();
  copyFixtures(folder, "verify", ["Linked.sol", "Nursery.sol", "Packed.sol", "Upgrades.sol"]);
  for (const name of ["@openzeppelin/contracts", "@openzeppelin/contracts-upgradeable"]) {
    const filter = (path: string) => !path.endsWith("build");
    cpSync(installed(name), join(folder, "node_modules", name), { recursive: true, filter });
  }
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  const [anvil, project] = await Promise.all([startAnvil(), openProject(folder)]);
  const { url } = anvil;
  const front = await startFront(likeRealNetwork(url));
  const build = (name: string) => project.build(name, { bytecode: true, storageLayout: true });
  async function initCode(name: string, ...args: unknown[]) {
    const { abi, creation } = (await build(name)).contract;
    return encodeDeployData({ abi, bytecode: creation.object, args });
  }

  return {
    url,
    front,
    folder,
    project,
    build,
    initCode,
    from: getAddress((await rpc(url, "eth_accounts"))[0]),
    /** Options for `connect`. The server shares our cache of compiled contracts. */
    server: { project: folder, flags: ["--rpc", front.url], env: { CUPEL_HOME: "" } },
    async deploy(name: string, ...args: unknown[]) {
      const receipt = await transact(url, { data: await initCode(name, ...args) });
      return getAddress(receipt.contractAddress);
    },
    send: (to: string, signature: string, ...args: unknown[]) =>
      transact(url, { to, data: calldata(signature, ...args) }),
    async stop() {
      await Promise.all([anvil.stop(), project.close(), front.stop()]);
    },
  };
}
