// What a harness prints and labels, read from a trace: calls that reverted count too.
import type { Abi, AbiEvent, AbiFunction, AbiParameter } from "viem";
import type { AbiValue } from "../abi/abi-type.js";
import { decodeValues } from "../abi/decode.js";
import { toTopic } from "../abi/functions.js";
import { parseSignature } from "../abi/signature.js";
import type { Log } from "../evm/types.js";
import { type Address, type Hex, hexToBuffer, keccakText } from "../primitives/bytes.js";
import { type Frame, listTraceActions, type Trace } from "../trace/trace.js";
import { catalog, cheatcodeAbi } from "./catalog.js";
import { CONSOLE, VM } from "./foundry.js";
import { withDecimals } from "./vm/assertions.js";
import { toText } from "./vm/text.js";

const COMMON = ["uint256", "string", "bool", "address"];
const FIXED_BYTES = Array.from({ length: 32 }, (_, i) => `bytes${i + 1}`);
const RARE = [["int256"], ["string", "int256"], ...["bytes", ...FIXED_BYTES].map((type) => [type])];
const ARRAYS = ["uint256[]", "int256[]", "address[]"];

const COLUMNS = [...COMMON, "int256", "bytes32"].map((type) => `${type}[]`);
const TABLES = COLUMNS.flatMap((type) => [`table(${type})`, `table(string[],${type})`]);

/** ds-test's. */
const EVENTS = [
  ...["log(string)", "logs(bytes)", "log_string(string)", "log_named_string(string,string)"],
  ...["address", "bytes32", "bytes", "int", "uint"].flatMap((type) => [
    `log_${type}(${type})`,
    `log_named_${type}(string,${type})`,
  ]),
  ...["int", "uint"].map((type) => `log_named_decimal_${type}(string,${type},uint)`),
  ...ARRAYS.flatMap((type) => [`log_array(${type})`, `log_named_array(string,${type})`]),
];

let functions: Map<string, AbiFunction> | undefined;
let events: Map<string, AbiEvent> | undefined;

function getLists(length: number): string[][] {
  if (length === 0) return [[]];
  return getLists(length - 1).flatMap((list) => COMMON.map((type) => [...list, type]));
}

/** By selector. Older libraries hashed `uint` in place of `uint256`. */
function consoleFunctions(): Map<string, AbiFunction> {
  const listLogs = (): string[] =>
    [...[0, 1, 2, 3, 4].flatMap(getLists), ...RARE].map((types) => `log(${types})`);
  functions ??= new Map(
    [...listLogs(), ...TABLES].flatMap((signature) => {
      const item = parseSignature(signature, "function", "console");
      const spellings = new Set([signature, signature.replaceAll("int256", "int")]);
      return [...spellings].map((text) => [keccakText(text).slice(0, 10), item] as const);
    }),
  );
  return functions;
}

export function isConsoleSelector(selector: Hex): boolean {
  return consoleFunctions().has(selector);
}

/** What it takes to decode the trace's cheatcodes and `console.log`s, if it has any. */
export function cheatAbiFor({ frames }: Trace): Abi {
  const calls = (address: Address): boolean =>
    frames.some(({ codeAddress }) => codeAddress === address);
  return [
    ...(calls(VM) ? cheatcodeAbi() : []),
    ...(calls(CONSOLE) ? new Set(consoleFunctions().values()) : []),
  ];
}

function shown(params: readonly AbiParameter[], values: AbiValue[]): string[] {
  return params.map(({ type }, i) => toText(type, values[i] as AbiValue));
}

function formatNumber(value: bigint, specifier: string): string {
  if (specifier === "%x") return `0x${BigInt.asUintN(256, value).toString(16)}`;
  if (!specifier.endsWith("e")) return `${value}`;
  const digits = `${value}`.replace("-", "").length;
  const places = specifier === "%e" ? digits - 1 : Number(specifier.slice(1, -1));
  const decimal = withDecimals(value, BigInt(places)).replace(/\.0+$|(?<=\.\d*?[1-9])0+$/, "");
  return specifier === "%e" ? `${decimal}e${places}` : decimal;
}

/** A first string is a format. The values that it does not take follow it. */
function consoleLine(input: Hex): string {
  const item = consoleFunctions().get(input.slice(0, 10));
  const values = item && decodeValues(item.inputs, `0x${input.slice(10)}`)?.values;
  if (!item || !values) return `console.log with data that cannot be read: ${input}`;
  const texts = shown(item.inputs, values);
  if (item.inputs[0]?.type !== "string" || texts.length === 1) return texts.join(" ");
  let next = 1;
  const line = (texts[0] as string).replace(/%(?:[%sdiox]|\d{0,2}e)/g, (specifier) => {
    if (specifier === "%%") return "%";
    if (next === values.length) return specifier;
    const [value, text] = [values[next], texts[next++] as string];
    return typeof value === "bigint" ? formatNumber(value, specifier) : text;
  });
  return [line, ...texts.slice(next)].join(" ");
}

function eventLine({ topics, data }: Log): string | undefined {
  events ??= new Map(
    EVENTS.map((text) => parseSignature(text, "event", "event")).map((item) => [
      toTopic(item),
      item,
    ]),
  );
  const item = topics.length === 1 ? events.get(topics[0] as Hex) : undefined;
  const values = item && decodeValues(item.inputs, data)?.values;
  if (!item || !values) return undefined;
  const [name, amount, decimals] = values as [string, bigint, bigint?];
  if (decimals !== undefined) return `${name}: ${withDecimals(amount, decimals)}`;
  return shown(item.inputs, values).join(": ");
}

function getCheat(frame: Frame): { name: string; args: AbiValue[] } | undefined {
  if (frame.codeAddress !== VM || frame.status !== "success") return undefined;
  const item = catalog().get(Number(frame.input.slice(0, 10)) | 0)?.item;
  const args = item && decodeValues(item.inputs, `0x${frame.input.slice(10)}`)?.values;
  return item && args && { name: item.name, args };
}

/** `console.log`, ds-test's `log` events and gas snapshots, in order. They are not sanitized. */
export function decodeConsoleLines(trace: Trace): string[] {
  const lines: (string | undefined)[] = [];
  let section: AbiValue[] = [];
  for (const [action] of listTraceActions(trace)) {
    if (action.type === "log") lines.push(eventLine(action.log));
    if (action.type !== "call") continue;
    const frame = trace.frames[action.frame] as Frame;
    if (frame.codeAddress === CONSOLE && frame.status === "success")
      lines.push(consoleLine(frame.input));
    const { name, args = [] } = getCheat(frame) ?? {};
    // Where assertions do not revert, one that fails returns its message.
    if (name?.startsWith("assert") && frame.output !== "0x")
      lines.push(`${hexToBuffer(frame.output)}`);
    if (name === "startSnapshotGas") section = args;
    if (name === "snapshotValue") lines.push(`${args.slice(0, -1).join(" ")}: ${args.at(-1)}`);
    if (name === "snapshotGasLastCall" || name === "stopSnapshotGas") {
      lines.push(`${(args.length > 0 ? args : section).join(" ")}: ${BigInt(frame.output)} gas`);
    }
  }
  return lines.filter((line) => line !== undefined);
}

/** Names for a trace: its own labels, which a failure would drop, and those of the two addresses. */
export function findLabels(trace: Trace): Map<Address, string> {
  const labels = new Map<Address, string>();
  for (const frame of trace.frames) {
    const { name, args = [] } = getCheat(frame) ?? {};
    if (name === "label") labels.set(args[0] as Address, toText("string", args[1] as AbiValue));
  }
  return labels.set(VM, "vm").set(CONSOLE, "console");
}
