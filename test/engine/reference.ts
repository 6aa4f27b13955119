// Anvil as the judge of what a transaction does.
import { gunzipSync } from "node:zlib";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import type { Block, Hardfork, Log } from "../../src/evm/types.js";
import type { Address, Hex } from "../../src/primitives/bytes.js";
import { MAIN, SENDER } from "./addresses.js";
import { fromWords, toBytes, toHex } from "./assembler.js";
import { GAS_PRICE, type Outcome, type Scenario, type State, type Verdict } from "./scenario.js";

export type CallTrace = {
  type: string;
  from: Address;
  to?: Address;
  gas: Hex;
  gasUsed: Hex;
  input: Hex;
  output?: Hex;
  error?: string;
  calls?: CallTrace[];
};

type Header = Record<"number" | "timestamp" | "miner" | "gasLimit" | "mixHash", Hex> & {
  baseFeePerGas?: Hex;
};
type Dump = {
  accounts: Record<Address, { balance: Hex; nonce: number; code: Hex; storage: Record<Hex, Hex> }>;
};

export const quantity = (value: bigint): Hex => `0x${value.toString(16)}`;
const fullWord = (value: bigint): Hex => toHex(fromWords(value));

export type Reference = Awaited<ReturnType<typeof startReference>>;

export async function startReference(hardfork: Hardfork) {
  const flags = ["--hardfork", hardfork, "--auto-impersonate", "--steps-tracing"];
  const { url, stop } = await startAnvil({ flags });

  async function request<T>(method: string, ...params: unknown[]): Promise<T> {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const headers = { "content-type": "application/json" };
    const response = await fetch(url, { method: "POST", headers, body });
    const { result, error } = (await response.json()) as { result: T; error?: { message: string } };
    if (error) throw new Error(`Anvil refused ${method}: ${error.message}`);
    return result;
  }

  async function dump(): Promise<State> {
    const { accounts }: Dump = JSON.parse(
      gunzipSync(toBytes(await request("anvil_dumpState"))).toString(),
    );
    const state: State = {};
    for (const [address, { balance, nonce, code, storage }] of Object.entries(accounts)) {
      if (BigInt(balance) === 0n && nonce === 0 && code === "0x") continue;
      const slots = Object.entries(storage).map((pair) => pair.map(BigInt));
      const filled = Object.fromEntries(slots.filter(([, value]) => value !== 0n));
      state[address as Address] = {
        balance: BigInt(balance),
        nonce: BigInt(nonce),
        code,
        storage: filled,
      };
    }
    return state;
  }

  async function install(state: State): Promise<void> {
    const requests = Object.entries(state).flatMap(([address, account]) => [
      request("anvil_setBalance", address, quantity(account.balance)),
      request("anvil_setNonce", address, quantity(account.nonce)),
      request("anvil_setCode", address, account.code),
      ...Object.entries(account.storage).map(([slot, value]) =>
        request("anvil_setStorageAt", address, quantity(BigInt(slot)), fullWord(value)),
      ),
    ]);
    await Promise.all(requests);
  }

  const builtIn = Object.keys(await dump()) as Address[];

  /** Mines the scenario, hands its hash and block to `inspect`, and puts the chain back. */
  async function mine<T>(
    scenario: Scenario,
    inspect: (hash: Hex, block: Partial<Block>) => Promise<T>,
  ): Promise<T> {
    const snapshot = await request("evm_snapshot");
    try {
      await install(scenario.state);
      const { transactionHash } = await request<{ transactionHash: Hex }>(
        "eth_sendTransactionSync",
        getTransaction(scenario),
      );
      return await inspect(
        transactionHash,
        getBlock(await request("eth_getBlockByNumber", "latest", false)),
      );
    } finally {
      await request("evm_revert", snapshot);
    }
  }

  async function readOutcome(hash: Hex): Promise<Outcome> {
    const receipt = await request<{ gasUsed: Hex; logs: Log[] }>("eth_getTransactionReceipt", hash);
    const trace = await request<CallTrace>("debug_traceTransaction", hash, {
      tracer: "callTracer",
    });
    const state = await dump();
    for (const address of builtIn) delete state[address];
    return {
      verdict: verdictIn(trace),
      gasUsed: BigInt(receipt.gasUsed),
      output: trace.output ?? "0x",
      logs: receipt.logs.map(({ address, topics, data }) => ({ address, topics, data })),
      state,
    };
  }

  return { request, dump, mine, readOutcome, stop };
}

export function verdictIn({ error }: CallTrace): Verdict {
  if (error === undefined) return "success";
  return error === "execution reverted" ? "revert" : "halt";
}

function getTransaction({ data, value, gasLimit, accessList }: Scenario) {
  return {
    from: SENDER,
    to: MAIN,
    data,
    value: quantity(value),
    gas: quantity(gasLimit),
    gasPrice: quantity(GAS_PRICE),
    accessList: accessList.map(({ address, storageKeys }) => ({
      address,
      storageKeys: storageKeys.map(fullWord),
    })),
  };
}

function getBlock(header: Header): Partial<Block> {
  return {
    number: BigInt(header.number),
    timestamp: BigInt(header.timestamp),
    coinbase: header.miner,
    gasLimit: BigInt(header.gasLimit),
    baseFee: BigInt(header.baseFeePerGas ?? 0),
    prevRandao: BigInt(header.mixHash),
  };
}
