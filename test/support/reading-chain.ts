import { encodeDeployData, encodeFunctionData, getAddress, parseAbi } from "viem";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { openProject } from "../../src/project/project.js";
import { copyFixtures } from "./fixtures.js";
import { rpc } from "./node-front.js";
import { scratch } from "./scratch.js";

export const B = "0x0000000000000000000000000000000000001234";

export type ReadingChain = Awaited<ReturnType<typeof startReadingChain>>;

/** An Anvil and a copy of the reading fixtures. What is deployed here, no server has been told of. */
export async function startReadingChain(flags: string[] = []) {
  const folder = scratch();
  copyFixtures(folder, "reading", ["Events.sol", "Forward.sol", "Orders.sol", "Packed.sol"]);
  const [anvil, project] = await Promise.all([startAnvil({ flags }), openProject(folder)]);
  const { url } = anvil;
  const [from] = await rpc(url, "eth_accounts");

  async function transact(fields: object) {
    const hash = await rpc(url, "eth_sendTransaction", { from, ...fields });
    for (;;) {
      const receipt = await rpc(url, "eth_getTransactionReceipt", hash);
      if (receipt) return receipt;
    }
  }
  const build = (name: string) => project.build(name, { bytecode: true, storageLayout: true });
  const calldata = (signature: string, args: unknown[]) =>
    encodeFunctionData({ abi: parseAbi([`function ${signature}`]), args });

  return {
    url,
    folder,
    from: getAddress(from),
    build,
    transact,
    /** Options for `connect`. The server shares our cache of compiled contracts. */
    server: { project: folder, flags: ["--rpc", url], env: { CUPEL_HOME: "" } },
    async deploy(name: string, ...args: unknown[]) {
      const { abi, creation } = (await build(name)).contract;
      const data = encodeDeployData({ abi, bytecode: creation.object, args });
      return getAddress((await transact({ data })).contractAddress);
    },
    send: (to: string, signature: string, ...args: unknown[]) =>
      transact({ to, data: calldata(signature, args) }),
    read: async (to: string, signature: string, ...args: unknown[]) =>
      BigInt(await rpc(url, "eth_call", { to, data: calldata(signature, args) }, "latest")),
    async stop() {
      await Promise.all([anvil.stop(), project.close()]);
    },
  };
}
