import { optionalAddress, optionalInteger, parseBytes } from "../../abi/values.js";
import {
  checkMove,
  type HeadMove,
  lossOfStates,
  moveHead,
  sealHead,
} from "../../chain/anvil/clock.js";
import { type BlockHeader, blockHeader } from "../../chain/blocks.js";
import { isMalformedDelegation } from "../../chain/delegation.js";
import type { Node } from "../../chain/node.js";
import {
  type Address,
  byteLength,
  checksumAddress,
  type Hex,
  keccak,
} from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { count } from "../../primitives/wording.js";
import type { SetStateAction, SetStateInput } from "../../schemas/chain/set-state.js";
import { type Change, StatePlan } from "./state-plan.js";

const MAX_ENTRIES = 1000;
/** Seconds up to the year 10889. Anvil's clock cannot hold much more. */
const TIME_BITS = 48;

type Request = {
  address: Address | undefined;
  token: Address | undefined;
  code: Hex | undefined;
  entries: [string, unknown][];
} & Record<Quantity, bigint | undefined>;
type Quantity = "balance" | "nonce" | "timestamp" | "advanceTime" | "blockNumber" | "advanceBlocks";

type Edit = { method: string; value: bigint | Hex; change: Change };

/** Changes a development chain without a transaction. All parts are checked before any is written. */
export const changeState: SetStateAction = async (session, input, task) => {
  const request = parseRequest(input);
  const { address, token, balance, code } = request;
  const node = await session.node(input.rpc, task);
  const dialect = await node.requireDevelopment("set_state", task);

  return node.exclusively(async () => {
    const head = await blockHeader(node, "latest", task);
    const move = moveFrom(head, request);
    checkMove(dialect, head, move);
    const plan = new StatePlan(node, task);
    const edits = address ? await accountEdits(node, address, request, task) : [];
    if (address && token && balance !== undefined) {
      await plan.setTokenBalance(token, address, balance, input.adjustTotalSupply === true);
    }
    if (address) {
      const { entries } = request;
      await plan.setStorage(session, { address, entries, code, contract: input.contract });
    }

    const hasWrites = edits.length + plan.changes.length > 0;
    const rest = hasWrites && dialect === "anvil" ? await sealHead(node, move, task) : move;
    // The writes are not cancelled half way. They precede the last block, so that it holds them.
    for (const { method, value } of edits)
      await node.request(`${dialect}_${method}`, [address, value]);
    for (const write of plan.writes()) await node.request(`${dialect}_setStorageAt`, write);
    await moveHead(node, dialect, rest, task).catch((error) => {
      if (!hasWrites || !(error instanceof CupelError)) throw error;
      const message = `The account was changed, but mining failed. ${error.message}`;
      throw new CupelError(error.code, message, error.context);
    });
    const now = await blockHeader(node, "latest");
    const loss = dialect === "anvil" ? lossOfStates(move, now.number) : undefined;
    const notes = loss ? [...plan.notes, loss] : plan.notes;
    return {
      ...(address && { address: checksumAddress(address) }),
      changes: [...edits.map((edit) => edit.change), ...plan.changes, ...headChanges(head, now)],
      blockNumber: `${now.number}`,
      timestamp: `${now.timestamp}`,
      ...(notes.length > 0 && { notes }),
    };
  });
};

function parseRequest(input: SetStateInput): Request {
  const problem = conflictIn(input);
  if (problem) throw new CupelError("INVALID_ARGUMENT", problem);
  const entries = Object.entries(input.storage ?? {});
  if (entries.length > MAX_ENTRIES) {
    const message = `storage has ${entries.length} entries, and one call takes ${MAX_ENTRIES} at most.`;
    throw new CupelError("LIMIT_EXCEEDED", message);
  }
  const quantity = (name: Quantity, bits: number): bigint | undefined =>
    optionalInteger(input[name], name, bits);
  return {
    address: optionalAddress(input.address, "address"),
    token: optionalAddress(input.token, "token"),
    code: input.code === undefined ? undefined : parseCode(input.code),
    entries,
    balance: quantity("balance", 256),
    nonce: quantity("nonce", 64),
    timestamp: quantity("timestamp", TIME_BITS),
    advanceTime: quantity("advanceTime", TIME_BITS),
    blockNumber: quantity("blockNumber", 64),
    advanceBlocks: quantity("advanceBlocks", 64),
  };
}

/** Anvil ends if it is given a malformed delegation. */
function parseCode(input: string): Hex {
  const code = parseBytes(input, "code");
  if (!isMalformedDelegation(code)) return code;
  const message =
    "code that starts with 0xef01 is an EIP-7702 delegation. Give 0xef0100 and an address.";
  throw new CupelError("INVALID_ARGUMENT", message);
}

function conflictIn(input: SetStateInput): string | undefined {
  const has = (name: keyof SetStateInput): boolean => input[name] !== undefined;
  const account = (["balance", "nonce", "code", "storage"] as const).find(has);
  const clock = (["timestamp", "advanceTime", "blockNumber", "advanceBlocks"] as const).find(has);
  if (has("token") && !has("balance")) return "token needs balance, the amount to hold.";
  if (input.adjustTotalSupply && !has("token")) return "adjustTotalSupply needs token.";
  if (account && !has("address")) return `${account} needs address, the account to change.`;
  if (has("timestamp") && has("advanceTime")) return "Give timestamp or advanceTime, not both.";
  if (has("blockNumber") && has("advanceBlocks"))
    return "Give blockNumber or advanceBlocks, not both.";
  if (account || clock) return undefined;
  return "There is nothing to set. Give balance, nonce, code, storage, timestamp, advanceTime, blockNumber or advanceBlocks.";
}

function moveFrom(head: BlockHeader, request: Request): HeadMove {
  const { advanceTime, advanceBlocks, blockNumber } = request;
  const timestamp = advanceTime === undefined ? request.timestamp : head.timestamp + advanceTime;
  const fewest = timestamp === undefined ? 0n : 1n;
  const blocks = blockNumber === undefined ? (advanceBlocks ?? fewest) : blockNumber - head.number;
  if (blocks < fewest) {
    const message = `The chain is at block ${head.number}, and this can end at block ${head.number + fewest} at the earliest. To go back, use revert_snapshot.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  return { blocks, timestamp };
}

async function accountEdits(
  node: Node,
  address: Address,
  request: Request,
  task: Task,
): Promise<Edit[]> {
  const { balance, nonce, code, token } = request;
  const params = [address, "latest"];
  const edits: Edit[] = [];
  if (balance !== undefined && !token) {
    const before = `${await node.quantity("eth_getBalance", params, task)}`;
    const change = { what: "balance in wei", before, after: `${balance}` };
    edits.push({ method: "setBalance", value: balance, change });
  }
  if (nonce !== undefined) {
    const before = `${await node.quantity("eth_getTransactionCount", params, task)}`;
    const change = { what: "nonce", before, after: `${nonce}` };
    edits.push({ method: "setNonce", value: nonce, change });
  }
  if (code !== undefined) {
    const before = describeCode(await node.bytes("eth_getCode", params, task));
    const change = { what: "code", before, after: describeCode(code) };
    edits.push({ method: "setCode", value: code, change });
  }
  return edits;
}

function describeCode(code: Hex): string {
  return code === "0x" ? "none" : `${count(byteLength(code), "byte")} with hash ${keccak(code)}`;
}

function headChanges(before: BlockHeader, after: BlockHeader): Change[] {
  if (before.number === after.number) return [];
  return [
    { what: "block", before: `${before.number}`, after: `${after.number}` },
    { what: "timestamp", before: `${before.timestamp}`, after: `${after.timestamp}` },
  ];
}
