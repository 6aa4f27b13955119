import { readFileSync } from "node:fs";
import { library } from "./libraries.js";
import { shipped } from "./shipped.js";

type Constant = "INPUT" | "INPUT_SIZE" | "OUTPUT" | "PREFIXES" | "SCAN_SIZE";
type Exports = Record<Constant, { value: number }> & {
  memory: WebAssembly.Memory;
  digest(size: number): void;
  scan(first: bigint): void;
};
type Hasher = { exports: Exports; input: Buffer; output: Buffer; prefixes: Uint32Array };

let loaded: Hasher | undefined;

function load(): Hasher {
  const module = new WebAssembly.Module(readFileSync(shipped("evm/hasher.wasm")));
  const exports = new WebAssembly.Instance(module, {}).exports as unknown as Exports;
  const { buffer } = exports.memory;
  return {
    exports,
    input: Buffer.from(buffer, exports.INPUT.value, exports.INPUT_SIZE.value),
    output: Buffer.from(buffer, exports.OUTPUT.value, 32),
    prefixes: new Uint32Array(buffer, exports.PREFIXES.value, exports.SCAN_SIZE.value),
  };
}

/** Keccak-256 from hex digits to hex digits, both without `0x`. */
export function hashDigits(digits: string): string {
  loaded ??= load();
  const { exports, input, output } = loaded;
  if (digits.length / 2 >= input.length) {
    const { keccak_256 } = library("@noble/hashes/sha3.js");
    return Buffer.from(keccak_256(Buffer.from(digits, "hex"))).toString("hex");
  }
  exports.digest(input.write(digits, "hex"));
  return output.toString("hex");
}

/** The first 32 bits of the hashes of many consecutive words. The next call overwrites them. */
export function hashPrefixes(firstWord: number): Uint32Array {
  loaded ??= load();
  loaded.exports.scan(BigInt(firstWord));
  return loaded.prefixes;
}
