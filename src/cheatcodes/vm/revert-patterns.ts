// Whether a revert is the one that a test named, and forge's words if it is not.
import { isUtf8 } from "node:buffer";
import { decodeValues } from "../../abi/decode.js";
import { Flow } from "../../evm/enums.js";
import { type Address, checksumAddress, type Hex, hexToBuffer } from "../../primitives/bytes.js";
import { CHEATCODE_ERROR } from "../cheatcode-revert.js";
import type { RevertPattern } from "../state.js";
import type { Vm } from "../vm.js";

const ERROR = "0x08c379a0";
const PANIC = "0x4e487b71";

const PANICS: Record<string, string> = {
  "00": "generic/unspecified error",
  "01": "assertion failed",
  "11": "arithmetic underflow or overflow",
  "12": "division or modulo by zero",
  "21": "failed to convert value into enum type",
  "22": "storage byte array incorrectly encoded",
  "31": "called `.pop()` on an empty array",
  "32": "array out-of-bounds access",
  "41": "memory allocation error",
  "51": "called an invalid internal function",
};

export type ActualRevert = { data: Hex; reverter: Address | undefined; isOfCheatcode?: boolean };

/** forge tells these from the halts, such as running out of gas. */
export function isRevert(status: Flow): boolean {
  return status === Flow.Revert || status === Flow.TooDeep || status === Flow.InsufficientBalance;
}

/** A message stands for the error that carries it. */
export function unwrapMessage(data: Hex): Hex {
  if (!data.startsWith(ERROR) && !data.startsWith(CHEATCODE_ERROR)) return data;
  return (decodeValues([{ type: "bytes" }], `0x${data.slice(10)}`)?.values[0] as Hex) ?? data;
}

export function toPlainText(data: Hex): string | undefined {
  const bytes = hexToBuffer(data);
  return isUtf8(bytes) && !/[^\P{Cc}\t\n\r]/u.test(`${bytes}`) ? `${bytes}` : undefined;
}

function describe(vm: Vm, data: Hex): string {
  const code = data.length === 74 && data.startsWith(PANIC.padEnd(72, "0")) ? data.slice(72) : "";
  if (Object.hasOwn(PANICS, code)) return `panic: ${PANICS[code]} (0x${code})`;
  const { kind, reason } = vm.abiRegistry.decodeRevert(data);
  if (kind !== "unknown") return reason;
  const rest = data.length > 10 ? `: ${data.slice(10)}` : "";
  return toPlainText(data) ?? `custom error ${data.slice(0, 10)}${rest}`;
}

export function findRevertMismatch(
  vm: Vm,
  { data, partial, reverter }: RevertPattern,
  actual: ActualRevert,
): string | undefined {
  if (reverter && actual.reverter && reverter !== actual.reverter) {
    const [by, not] = [actual.reverter, reverter].map(checksumAddress);
    return `Reverter != expected reverter: ${by} != ${not}`;
  }
  if (data === undefined) return undefined;
  if (data !== "0x" && actual.data === "0x") return "call reverted as expected, but without data";
  if (partial && actual.data.slice(0, 10) === data.slice(0, 10)) return undefined;
  const [got, wanted] = [unwrapMessage(actual.data), unwrapMessage(data)];
  if (got === wanted) return undefined;
  if (actual.isOfCheatcode && hexToBuffer(got).includes(hexToBuffer(data))) return undefined;
  // forge also takes the very words in which it would print the error.
  const shown = describe(vm, got);
  return shown === toPlainText(wanted)
    ? undefined
    : `Error != expected error: ${shown} != ${describe(vm, wanted)}`;
}
