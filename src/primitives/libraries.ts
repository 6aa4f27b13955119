import { createRequire } from "node:module";

type Libraries = {
  "@exodus/bytes/encoding-lite.js": typeof import("@exodus/bytes/encoding-lite.js");
  "@noble/curves/abstract/curve.js": typeof import("@noble/curves/abstract/curve.js");
  "@noble/curves/bls12-381.js": typeof import("@noble/curves/bls12-381.js");
  "@noble/curves/bn254.js": typeof import("@noble/curves/bn254.js");
  "@noble/curves/ed25519.js": typeof import("@noble/curves/ed25519.js");
  "@noble/curves/nist.js": typeof import("@noble/curves/nist.js");
  "@noble/curves/secp256k1.js": typeof import("@noble/curves/secp256k1.js");
  "@noble/hashes/legacy.js": typeof import("@noble/hashes/legacy.js");
  "@noble/hashes/sha2.js": typeof import("@noble/hashes/sha2.js");
  "@noble/hashes/sha3.js": typeof import("@noble/hashes/sha3.js");
  "jsonc-parser": typeof import("jsonc-parser");
  "@scure/bip32": typeof import("@scure/bip32");
  "@scure/bip39": typeof import("@scure/bip39");
  "smol-toml": typeof import("smol-toml");
  [wordlist: `@scure/bip39/wordlists/${string}`]: { wordlist: string[] };
};

const loaded: Partial<Libraries> = {};

/** Loads on first use, so that start-up does not pay, and synchronously, as a precompile needs. */
export function library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  const exports: Libraries[Name] = loaded[name] ?? createRequire(import.meta.url)(name);
  loaded[name] = exports;
  return exports;
}
