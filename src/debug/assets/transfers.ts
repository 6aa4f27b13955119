import { decodeValues } from "../../abi/decode.js";
import { inUnits } from "../../abi/format.js";
import type { Log } from "../../evm/types.js";
import {
  type Address,
  byteLength,
  checksumAddress,
  type Hex,
  keccakText,
} from "../../primitives/bytes.js";
import { type Frame, isCreation, listTraceActions, type Trace } from "../../trace/trace.js";
import type { Transfer } from "../simulation.js";

/** What a token says of itself, which is optional and may be a lie. */
export type Token = { symbol?: string; decimals?: number };

const TRANSFER = keccakText("Transfer(address,address,uint256)");
const SINGLE = keccakText("TransferSingle(address,address,address,uint256,uint256)");
const BATCH = keccakText("TransferBatch(address,address,address,uint256[],uint256[])");
const ETHER: Token = { decimals: 18 };

/** What changed hands and stayed so, in order, with addresses in lower case. */
export function* findTransfers(trace: Trace): Generator<Transfer> {
  const [root] = trace.frames;
  if (root) yield* getEther(root);
  for (const [action, frame] of listTraceActions(trace)) {
    if (!frame.lasts) continue;
    if (action.type === "call") yield* getEther(trace.frames[action.frame] as Frame);
    if (action.type === "log") yield* getTokens(action.log);
    if (action.type === "selfdestruct" && action.balance > 0n) {
      const { beneficiary, balance } = action;
      yield { kind: "ether", from: frame.address, to: beneficiary, amount: `${balance}` };
    }
  }
}

/** A delegatecall sees its caller's `msg.value`, but moves none. */
function getEther(frame: Frame): Transfer[] {
  const moves = frame.lasts && frame.value > 0n && (frame.kind === "call" || isCreation(frame));
  if (!moves) return [];
  return [{ kind: "ether", from: frame.caller, to: frame.address, amount: `${frame.value}` }];
}

function getTokens({ address: token, topics, data }: Log): Transfer[] {
  const [event, ...indexed] = topics;
  const [from, to] = (event === TRANSFER ? indexed : indexed.slice(1)).map(addressIn);
  if (!from || !to) return [];

  // ERC-20 and ERC-721 share a topic; only an NFT's number is indexed.
  if (event === TRANSFER && indexed.length === 2 && byteLength(data) === 32) {
    return [{ kind: "erc20", from, to, token, amount: `${BigInt(data)}` }];
  }
  if (event === TRANSFER && indexed.length === 3 && data === "0x") {
    return [{ kind: "erc721", from, to, token, tokenId: `${BigInt(indexed[2] as Hex)}` }];
  }
  if (event !== SINGLE && event !== BATCH) return [];
  const type = event === SINGLE ? "uint256[1]" : "uint256[]";
  const [ids = [], amounts = []] = (decodeValues([{ type }, { type }], data)?.values ??
    []) as bigint[][];
  if (ids.length !== amounts.length) return [];
  return ids.map((id, i) => {
    return { kind: "erc1155", from, to, token, tokenId: `${id}`, amount: `${amounts[i]}` };
  });
}

function addressIn(topic: Hex): Address | undefined {
  return /^0x0{24}/.test(topic) ? `0x${topic.slice(26)}` : undefined;
}

/** A transfer as it is shown, with what its token says of itself. */
export function describeTransfer(transfer: Transfer, tokens: Map<Address, Token>): Transfer {
  const { kind, from, to, token, amount } = transfer;
  const { symbol, decimals } = token ? (tokens.get(token) ?? {}) : ETHER;
  const isDivisible = (kind === "ether" || kind === "erc20") && decimals !== undefined;
  return {
    ...transfer,
    from: checksumAddress(from),
    to: checksumAddress(to),
    ...(token && { token: checksumAddress(token) }),
    ...(symbol && { symbol }),
    ...(isDivisible && amount && { decimals, formatted: inUnits(amount, decimals) }),
  };
}
