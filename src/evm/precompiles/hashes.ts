import { library } from "../../primitives/libraries.js";
import type { Precompile } from "./precompile.js";

function perWord(base: number, each: number): Precompile["gas"] {
  return (input) => BigInt(base + each * Math.ceil(input.length / 32));
}

export const sha256: Precompile = {
  gas: perWord(60, 12),
  run: (input) => library("@noble/hashes/sha2.js").sha256(input),
};

export const ripemd160: Precompile = {
  gas: perWord(600, 120),
  run(input) {
    const word = new Uint8Array(32);
    word.set(library("@noble/hashes/legacy.js").ripemd160(input), 12);
    return word;
  },
};

export const identity: Precompile = {
  gas: perWord(15, 3),
  run: (input) => new Uint8Array(input),
};
