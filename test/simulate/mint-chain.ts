import { encodeFunctionData, parseAbi, toHex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { expect, onTestFinished } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { connect } from "../support/client.js";
import { fixture } from "../support/fixtures.js";
import { likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { CUPEL_HOME } from "../support/scratch.js";

export const ME = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266";
export const B = "0x0000000000000000000000000000000000001234";
const abi = parseAbi([
  "function mint(address, uint256)",
  "function transfer(address, uint256)",
  "function note(string)",
  "function multicall(bytes[])",
  "function multiSend(bytes)",
  "function schedule(address, uint256, bytes, bytes32, bytes32, uint256)",
]);
export const encode = (functionName, ...args) =>
  encodeFunctionData({ abi, functionName, args } as never);

export type MintChain = Awaited<ReturnType<typeof startMintChain>>;

/** An Anvil with a token behind a proxy at `to`, and a server for it. */
export async function startMintChain() {
  const project = fixture("debugger");
  // Ordering by fee, Anvil drops a transaction that pays more than an earlier one of its sender.
  const anvil = await startAnvil({ flags: ["--order", "fifo"] });
  const cupel = await connect({ project, flags: ["--rpc", anvil.url], env: { CUPEL_HOME } });
  const { address } = await cupel.call("deploy_contract", { contract: "Mint" });
  const to = (await cupel.call("deploy_contract", { contract: "Front", args: [address] })).address;
  async function send(fields) {
    const isMinedAtOnce = await rpc(anvil.url, "anvil_getAutomine");
    const method = isMinedAtOnce ? "eth_sendTransactionSync" : "eth_sendTransaction";
    const sent = await rpc(anvil.url, method, { from: ME, gas: "0x50000", ...fields });
    return sent.transactionHash ?? sent;
  }

  const stop = async () => void (await Promise.all([cupel.close(), anvil.stop()]));
  return { anvil, cupel, to, send, stop };
}

/** Mines ten varied transactions in each round, and compares their replays with their receipts. */
export async function expectReplaysToMatch({ anvil, cupel, to, send }: MintChain, rounds: number) {
  const hashes: string[] = [];
  await rpc(anvil.url, "evm_setAutomine", false);
  for (let i = 1n; i <= rounds; i++) {
    const signer = privateKeyToAccount(toHex(i, { size: 32 }));
    const grant = await signer.signAuthorization({ address: to, chainId: 31337, nonce: 0 });
    const { address, r, s, yParity } = grant;
    const authorization = { address, r, s, yParity: toHex(yParity ?? 0), chainId: "0x7a69" };
    const accessList = [{ address: to, storageKeys: [toHex(i, { size: 32 })] }];
    const fields = [
      { to, data: encode("mint", ME, 10n * i) },
      { to, data: encode("transfer", signer.address, 10n * i), accessList },
      { to, data: encode("transfer", B, i), gasPrice: toHex(2_000_000_000n + i) },
      { to, data: encode("note", "x".repeat(Number(i) * 7)), value: toHex(i) },
      { to: signer.address, value: toHex(i) },
      { to, data: encode("mint", signer.address, i), gas: toHex(23_000n + 100n * i) },
      { data: `0x60${toHex(i, { size: 1 }).slice(2)}5f5560205ff3` },
      { data: `0x${i % 2n ? "33ff" : "5f5ffd"}`, value: toHex(i) },
      {
        to,
        data: encode("multicall", [encode("mint", ME, i), encode("transfer", B, i + (i % 2n))]),
      },
      {
        to: signer.address,
        data: encode("note", "7702"),
        authorizationList: [{ ...authorization, nonce: "0x0" }],
      },
    ];
    for (const transaction of fields) hashes.push(await send(transaction));
    await rpc(anvil.url, "evm_mine");
    const { transactions } = await rpc(anvil.url, "eth_getBlockByNumber", "latest", false);
    expect(transactions).toEqual(hashes.slice(-fields.length));
  }
  await rpc(anvil.url, "evm_setAutomine", true);

  const front = await startFront(likeRealNetwork(anvil.url));
  onTestFinished(front.stop);
  const outcomes = new Set();
  for (const txHash of hashes) {
    const traced = await cupel.call("trace_transaction", { txHash, rpc: front.url, save: false });
    const { status, gasUsed, logs } = await rpc(anvil.url, "eth_getTransactionReceipt", txHash);
    expect(traced.warnings).toBeUndefined();
    expect(traced).toMatchObject({ reverted: status === "0x0", gasUsed, matchesReceipt: true });
    expect(traced.logs.map((log) => log.data)).toEqual(logs.map((log) => log.data));
    outcomes.add(traced.revertReason);
  }
  expect([...outcomes]).toEqual(expect.arrayContaining([undefined, "too poor", "out of gas"]));
}
