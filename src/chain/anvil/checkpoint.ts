import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { type Address, bytesToHex, type Hex, hexToBuffer } from "../../primitives/bytes.js";
import { asFields } from "../../primitives/json.js";
import type { Task } from "../../primitives/task.js";
import { blockHeader } from "../blocks.js";
import type { Dialect, Node } from "../node.js";
import { unlessRefused } from "../rpc/rpc.js";
import { HISTORY_CONTRACT, prefetchBlocks } from "./prefetch.js";

const MAX_DUMP_BYTES = 480 * 1024 * 1024;
/** `anvil_setTime` takes any later time for milliseconds. */
const LAST_TIME_IN_SECONDS = 10n ** 12n;

/** Where a development node's chain stands, beside its accounts. */
export type ChainPosition = {
  blockNumber: bigint;
  blockHash: Hex;
  timestamp: bigint;
  /** Of the block to come. Anvil's own snapshots keep neither. */
  nextTimestamp: bigint;
  nextBaseFee: bigint | undefined;
};

/** Anvil's whole state, and a digest by which to tell that it came back. */
export type AnvilDump = { packed: Buffer; digest: string; nonces: Map<Address, bigint> };

type DumpedAccount = { nonce: number; balance: Hex; code: Hex; storage: Record<Hex, Hex> };
type DumpedAccounts = [Address, DumpedAccount][];

export type AnvilState = { packed: Buffer; accounts: DumpedAccounts; height: number | string };

export async function fetchChainPosition(node: Node): Promise<ChainPosition> {
  const latest = await blockHeader(node, "latest");
  await prefetchBlocks(node, 1);
  const pending = await blockHeader(node, "pending");
  return {
    blockNumber: latest.number,
    blockHash: node.toBytes(latest.hash, "a block's hash", 32),
    timestamp: latest.timestamp,
    nextTimestamp: pending.timestamp,
    nextBaseFee: pending.baseFee,
  };
}

export async function restoreClockAndFee(node: Node, position: ChainPosition): Promise<void> {
  const time = position.nextTimestamp;
  await node.request("anvil_setTime", [time > LAST_TIME_IN_SECONDS ? 0n : time]);
  if (time > LAST_TIME_IN_SECONDS) await node.request("evm_setNextBlockTimestamp", [time]);
  if (position.nextBaseFee === undefined) return;
  await node.request("anvil_setNextBlockBaseFeePerGas", [position.nextBaseFee]);
}

/** Changes when the node restarts or is reset, after which its snapshot ids mean other things. */
export async function fetchInstanceId(node: Node, dialect: Dialect): Promise<string> {
  const metadata = await node.request(`${dialect}_metadata`).catch(unlessRefused);
  if (metadata === undefined) return String((await blockHeader(node, 0n)).hash);
  return String(asFields(metadata).instanceId);
}

export function dumpState(node: Node): Promise<AnvilDump> {
  return readState(node, ({ accounts, packed }) => {
    const nonces = new Map(accounts.map(([at, { nonce }]) => [at, BigInt(nonce)]));
    return { packed, digest: computeDigest(accounts), nonces };
  });
}

/** Gives Anvil's whole state to `read`. If that throws, the state counts as malformed. */
export async function readState<T>(
  node: Node,
  read: (state: AnvilState) => T,
  task?: Task,
): Promise<T> {
  const packed = hexToBuffer(await node.bytes("anvil_dumpState", [], task));
  try {
    const json = await promisify(gunzip)(packed, { maxOutputLength: MAX_DUMP_BYTES });
    const { accounts, best_block_number: height } = JSON.parse(json.toString());
    return read({ packed, accounts: Object.entries(accounts) as DumpedAccounts, height });
  } catch {
    throw node.malformed("anvil_dumpState", `a state of at most ${MAX_DUMP_BYTES} bytes`);
  }
}

/** The slots that these accounts have on an Anvil. */
export function fetchAnvilSlots(node: Node, addresses: Address[]): Promise<[Address, bigint][]> {
  return readState(node, ({ accounts }) => {
    const wanted = accounts.filter(([address]) => addresses.includes(address));
    return wanted.flatMap(([address, { storage }]) =>
      Object.keys(storage).map((slot): [Address, bigint] => [address, BigInt(slot)]),
    );
  });
}

/** Lays a dump over an earlier state of the same chain, and says whether the result equals it. */
export async function loadState(node: Node, dump: AnvilDump): Promise<boolean> {
  const height = await node.quantity("eth_blockNumber");
  await node.request("anvil_loadState", [bytesToHex(dump.packed)]);
  // Loading leaves the BLOCKHASH opcode without the loaded blocks. A rollback fills its table anew.
  if ((await node.quantity("eth_blockNumber")) > height) {
    await prefetchBlocks(node, 1);
    await node.request("evm_mine");
    await node.request("anvil_rollback", [1]);
  }
  const loaded = await dumpState(node);
  if (loaded.digest === dump.digest) return true;
  // Loading never lowers a nonce, though a user may have.
  for (const [address, nonce] of dump.nonces) {
    if (loaded.nonces.get(address) !== nonce)
      await node.request("anvil_setNonce", [address, nonce]);
  }
  return (await dumpState(node)).digest === dump.digest;
}

function computeDigest(accounts: DumpedAccounts): string {
  const lines = accounts.flatMap(([address, { nonce, balance, code, storage }]) => {
    // On a fork, a block that is rolled back leaves the entry that the next block writes anyway.
    if (address === HISTORY_CONTRACT) return [];
    const isEmpty = nonce === 0 && BigInt(balance) === 0n && code === "0x";
    const slots = Object.entries(storage).filter(([, value]) => BigInt(value) !== 0n);
    return [
      ...(isEmpty ? [] : [`${address} ${nonce} ${BigInt(balance)} ${code}`]),
      ...slots.map(([slot, value]) => `${address} ${slot} ${value}`),
    ];
  });
  const hash = createHash("sha256");
  for (const line of lines.sort()) hash.update(`${line}\n`);
  return hash.digest("hex");
}
