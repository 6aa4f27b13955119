// The opcode numbers here are the Yellow Paper's, kept apart from the table that is under test.
const RUNS: [first: number, names: string][] = [
  [0x00, "STOP ADD MUL SUB DIV SDIV MOD SMOD ADDMOD MULMOD EXP SIGNEXTEND"],
  [0x10, "LT GT SLT SGT EQ ISZERO AND OR XOR NOT BYTE SHL SHR SAR CLZ"],
  [0x20, "KECCAK256"],
  [0x30, "ADDRESS BALANCE ORIGIN CALLER CALLVALUE CALLDATALOAD CALLDATASIZE CALLDATACOPY"],
  [0x38, "CODESIZE CODECOPY GASPRICE EXTCODESIZE EXTCODECOPY RETURNDATASIZE RETURNDATACOPY"],
  [0x3f, "EXTCODEHASH BLOCKHASH COINBASE TIMESTAMP NUMBER PREVRANDAO GASLIMIT CHAINID"],
  [0x47, "SELFBALANCE BASEFEE BLOBHASH BLOBBASEFEE"],
  [0x50, "POP MLOAD MSTORE MSTORE8 SLOAD SSTORE JUMP JUMPI PC MSIZE GAS JUMPDEST"],
  [0x5c, "TLOAD TSTORE MCOPY PUSH0"],
  [0x80, Array.from({ length: 16 }, (_, index) => `DUP${index + 1}`).join(" ")],
  [0x90, Array.from({ length: 16 }, (_, index) => `SWAP${index + 1}`).join(" ")],
  [0xa0, "LOG0 LOG1 LOG2 LOG3 LOG4"],
  [0xf0, "CREATE CALL CALLCODE RETURN DELEGATECALL CREATE2"],
  [0xfa, "STATICCALL"],
  [0xfd, "REVERT INVALID SELFDESTRUCT"],
];

const OPCODES = new Map(
  RUNS.flatMap(([first, names]) => names.split(" ").map((name, index) => [name, first + index])),
);

export class Label {
  /** The JUMPDEST that the label names. The label itself stands for a push of that place. */
  readonly here = { marks: this };
}

/** Opcode names, numbers and addresses to push, labels, and raw bytes, nested at will. */
export type Code = string | number | bigint | Uint8Array | Label | Label["here"] | Code[];

/** An instruction after its operands, which are given top of the stack first, as in Yul. */
export function op(name: string, ...operands: Code[]): Code {
  return [operands.toReversed(), name];
}

export function returning(...values: Code[]): Code {
  const stores = values.map((value, index) => op("MSTORE", 32 * index, value));
  return [stores, op("RETURN", 0, 32 * values.length)];
}

export function assemble(...code: Code[]): Uint8Array {
  const bytes: number[] = [];
  const places = new Map<Label, number>();
  const uses: [number, Label][] = [];
  const emit = (item: Code): void => {
    if (Array.isArray(item)) item.forEach(emit);
    else if (item instanceof Uint8Array) bytes.push(...item);
    else if (item instanceof Label) uses.push([bytes.push(0x61, 0, 0) - 2, item]);
    else if (typeof item === "object") places.set(item.marks, bytes.push(0x5b) - 1);
    else if (typeof item === "string" && !item.startsWith("0x")) bytes.push(getOpcode(item));
    else bytes.push(...getPush(BigInt(item)));
  };
  emit(code);
  for (const [at, label] of uses) {
    const place = places.get(label);
    if (place === undefined) throw new Error("A label is used but never placed.");
    bytes.splice(at, 2, place >> 8, place & 0xff);
  }
  return Uint8Array.from(bytes);
}

export function getOpcode(name: string): number {
  const opcode = OPCODES.get(name);
  if (opcode === undefined) throw new Error(`There is no opcode ${name}.`);
  return opcode;
}

function getPush(value: bigint): number[] {
  const digits = value.toString(16);
  const bytes = Buffer.from(digits.length % 2 === 0 ? digits : `0${digits}`, "hex");
  return [0x5f + bytes.length, ...bytes];
}

export function toHex(bytes: Uint8Array): `0x${string}` {
  return `0x${Buffer.from(bytes).toString("hex")}`;
}

export function toBytes(hex: string): Uint8Array {
  return new Uint8Array(Buffer.from(hex.slice(2), "hex"));
}

export function fromWords(...words: bigint[]): Uint8Array {
  return toBytes(`0x${words.map((word) => word.toString(16).padStart(64, "0")).join("")}`);
}

export function toWords(bytes: Uint8Array): bigint[] {
  return (toHex(bytes).slice(2).match(/.{64}/g) ?? []).map((digits) => BigInt(`0x${digits}`));
}
