import type { Abi, AbiParameter } from "viem";
import { type AbiType, type AbiValue, parseAbiType } from "../abi/abi-type.js";
import { cut, formatBytes } from "../abi/format.js";
import { toSelector } from "../abi/functions.js";
import { parseAbi } from "../abi/parse-abi.js";
import type { DecodedCall } from "../abi/registry.js";
import {
  type Address,
  byteLength,
  bytesToHex,
  checksumAddress,
  type Hex,
  hexToBuffer,
  keccakText,
} from "../primitives/bytes.js";
import { count } from "../primitives/wording.js";
import type { InnerCall } from "./simulation.js";

const DEEPEST = 6;
const MAX_CALLS = 100;
const LONGEST_ROW = 300;

type Carried = {
  to?: AbiValue;
  value?: AbiValue;
  data: Hex;
  delegates?: boolean;
};
type Unpack = (values: (AbiValue | undefined)[]) => Carried[];

const hex = (value: AbiValue | undefined): Hex =>
  value instanceof Uint8Array ? bytesToHex(value) : (value as Hex);
const list = <Item = AbiValue>(value: AbiValue | undefined): Item[] => value as Item[];

const single: Unpack = ([to, value, data]) => [{ to, value, data: hex(data) }];
const safe: Unpack = ([to, value, data, operation]) => [
  { to, value, data: hex(data), delegates: operation === 1n },
];
const parallel: Unpack = ([targets, values, payloads]) =>
  list(payloads).flatMap((data, i) => single([list(targets)[i], list(values)[i], data]));
const own: Unpack = (values) => list(values.at(-1)).map((data) => ({ data: hex(data) }));
const tuples: Unpack = (values) =>
  list<AbiValue[]>(values.at(-1)).map((call) => {
    return { to: call[0], value: call.length === 4 ? call[2] : 0n, data: hex(call.at(-1)) };
  });
/** Compound's timelock takes the selector as a signature, apart from the arguments. */
const bySignature: Unpack = ([to, value, signature, data]) => {
  const text = typeof signature === "string" ? signature : "";
  const selector = text === "" ? "0x" : keccakText(text).slice(0, 10);
  return [{ to, value, data: `${selector}${hex(data).slice(2)}` as Hex }];
};
const parallelBySignature: Unpack = ([targets, values, signatures, payloads]) =>
  list(payloads).flatMap((data, i) =>
    bySignature([list(targets)[i], list(values)[i], list(signatures)[i], data]),
  );

/** Safe's MultiSend packs each call as operation, address, value, length and data. */
const packed: Unpack = ([transactions]) => {
  const bytes = hexToBuffer(hex(transactions));
  const calls: Carried[] = [];
  for (let at = 0; at + 85 <= bytes.length; ) {
    const field = (start: number, size: number): Hex =>
      bytesToHex(bytes.subarray(at + start, at + start + size));
    const size = Number(field(53, 32));
    const [to, value] = [field(1, 20), BigInt(field(21, 32))];
    calls.push({ to, value, data: field(85, size), delegates: bytes[at] === 1 });
    at += 85 + size;
  }
  return calls;
};

const CARRIERS: Record<string, Unpack> = {
  "multicall(bytes[] data)": own,
  "multicall(uint256 deadline, bytes[] data)": own,
  "aggregate((address,bytes)[] calls)": tuples,
  "tryAggregate(bool requireSuccess, (address,bytes)[] calls)": tuples,
  "blockAndAggregate((address,bytes)[] calls)": tuples,
  "tryBlockAndAggregate(bool requireSuccess, (address,bytes)[] calls)": tuples,
  "aggregate3((address,bool,bytes)[] calls)": tuples,
  "aggregate3Value((address,bool,uint256,bytes)[] calls)": tuples,
  "execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)":
    safe,
  "execTransactionFromModule(address,uint256,bytes,uint8)": safe,
  "execTransactionFromModuleReturnData(address,uint256,bytes,uint8)": safe,
  "multiSend(bytes transactions)": packed,
  "execute(address,uint256,bytes)": single,
  "execute(address,uint256,bytes,bytes32,bytes32)": single,
  "schedule(address,uint256,bytes,bytes32,bytes32,uint256)": single,
  "executeBatch(address[],uint256[],bytes[],bytes32,bytes32)": parallel,
  "scheduleBatch(address[],uint256[],bytes[],bytes32,bytes32,uint256)": parallel,
  "propose(address[],uint256[],bytes[],string)": parallel,
  "queue(address[],uint256[],bytes[],bytes32)": parallel,
  "execute(address[],uint256[],bytes[],bytes32)": parallel,
  "cancel(address[],uint256[],bytes[],bytes32)": parallel,
  "relay(address,uint256,bytes)": single,
  "executeBatch(address[],uint256[],bytes[])": parallel,
  "propose(address[],uint256[],string[],bytes[],string)": parallelBySignature,
  "queueTransaction(address,uint256,string,bytes,uint256)": bySignature,
  "cancelTransaction(address,uint256,string,bytes,uint256)": bySignature,
  "executeTransaction(address,uint256,string,bytes,uint256)": bySignature,
};

let carriers: Abi | undefined;

/** The well-known functions that carry other calls. */
export function carrierAbi(): Abi {
  carriers ??= parseAbi(Object.keys(CARRIERS).map((signature) => `function ${signature}`));
  return carriers;
}

/**
 * The calls that calldata carries, whether or not they ran: those of the well-known carriers, and
 * in any other function the `bytes` that read as a call.
 */
export function innerCalls(
  data: Hex,
  decode: (data: Hex, to?: Address) => DecodedCall | undefined,
): InnerCall[] {
  const rows: InnerCall[] = [];
  let hidden = 0;
  const open = (outer: DecodedCall, outerData: Hex, depth: number): void => {
    const place = carrierAbi().findIndex((item) => {
      return item.type === "function" && outerData.startsWith(toSelector(item));
    });
    const unpack = Object.values(CARRIERS)[place];
    const carried = unpack ? unpack(outer.values) : bytesIn(outer.function.inputs, outer.values);
    for (const { to, value, data, delegates } of carried) {
      const isFull = rows.length >= MAX_CALLS || depth >= DEEPEST;
      if (isFull && unpack) hidden++;
      if (isFull) continue;
      const call = decode(data, to as Address | undefined);
      if (!call && !unpack) continue;
      rows.push({
        depth,
        text: call ? cut(call.text, LONGEST_ROW) : formatBytes(data, 68),
        ...(to !== undefined && { to: checksumAddress(to as Address) }),
        ...(Boolean(value) && { value: `${value}` }),
        ...(delegates && { delegates }),
      });
      if (call) open(call, data, depth + 1);
    }
  };
  const call = decode(data);
  if (call) open(call, data, 0);
  if (hidden > 0) rows.push({ depth: 0, text: `… ${count(hidden, "more call")} not unwrapped` });
  return rows;
}

function bytesIn(params: readonly AbiParameter[], values: AbiValue[]): Carried[] {
  const within = (type: AbiType, value: AbiValue): Carried[] => {
    if (type.kind === "array") return list(value).flatMap((item) => within(type.element, item));
    if (type.kind === "tuple") {
      return type.fields.flatMap((field, i) => within(field.type, list(value)[i] as AbiValue));
    }
    const mayBeCall = type.kind === "bytes" && byteLength(hex(value)) % 32 === 4;
    return mayBeCall ? [{ data: hex(value) }] : [];
  };
  return params.flatMap((param, i) => within(parseAbiType(param), values[i] as AbiValue));
}
