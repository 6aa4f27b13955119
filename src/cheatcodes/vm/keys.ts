import type { AbiValue } from "../../abi/abi-type.js";
import {
  type Address,
  bytesToHex,
  type Hex,
  hexToBuffer,
  keccak,
  wordToHex,
} from "../../primitives/bytes.js";
import { library } from "../../primitives/libraries.js";
import { type CheatcodeRevert, revertWith } from "../cheatcode-revert.js";
import type { CheatcodeTable, Text, Vm } from "../vm.js";
import { label } from "./accounts.js";

type Wallet = [address: Address, x: bigint, y: bigint, key: bigint];

const ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;
const MAX_KEPT = 4096;

/** Handlers ask for the same few again and again, and each takes as long as a hundred calls. */
const wallets = new Map<bigint, Wallet>();

function withKey(key: bigint, use: (key: bigint) => AbiValue): AbiValue | CheatcodeRevert {
  if (key > 0n && key < ORDER) return use(key);
  return revertWith("a private key must be above 0 and below the order of secp256k1");
}

function getWallet(key: bigint): Wallet {
  const known = wallets.get(key);
  if (known) return known;
  const { secp256k1 } = library("@noble/curves/secp256k1.js");
  const { x, y } = secp256k1.Point.BASE.multiply(key).toAffine();
  const hash = keccak(`${wordToHex(x)}${wordToHex(y).slice(2)}`);
  const wallet: Wallet = [`0x${hash.slice(-40)}`, x, y, key];
  if (wallets.size >= MAX_KEPT) wallets.clear();
  wallets.set(key, wallet);
  return wallet;
}

function signature(key: bigint, digest: Hex): [v: bigint, r: Hex, s: Hex] {
  const { secp256k1 } = library("@noble/curves/secp256k1.js");
  const options = { prehash: false, format: "recovered" } as const;
  const signed = secp256k1.sign(hexToBuffer(digest), hexToBuffer(wordToHex(key)), options);
  const v = 27n + BigInt(signed[0] as number);
  return [v, bytesToHex(signed.subarray(1, 33)), bytesToHex(signed.subarray(33))];
}

function getKey(signer: bigint | Wallet): bigint {
  return typeof signer === "bigint" ? signer : signer[3];
}

function sign(_vm: Vm, signer: bigint | Wallet, digest: Hex): AbiValue | CheatcodeRevert {
  return withKey(getKey(signer), (key) => signature(key, digest));
}

/** EIP-2098. */
function signCompact(_vm: Vm, signer: bigint | Wallet, digest: Hex): AbiValue | CheatcodeRevert {
  return withKey(getKey(signer), (key) => {
    const [v, r, s] = signature(key, digest);
    return [r, wordToHex(BigInt(s) | ((v - 27n) << 255n))];
  });
}

function createWallet(vm: Vm, key: bigint, name?: Text): AbiValue | CheatcodeRevert {
  return withKey(key, () => {
    const wallet = getWallet(key);
    if (name !== undefined) label(vm, wallet[0], name);
    return wallet;
  });
}

const WALLET = "(address,uint256,uint256,uint256)";

export const KEYS: CheatcodeTable = {
  "addr(uint256)(address)": (_vm, key: bigint) => withKey(key, () => getWallet(key)[0]),
  "sign(uint256,bytes32)(uint8,bytes32,bytes32)": sign,
  [`sign(${WALLET},bytes32)(uint8,bytes32,bytes32)`]: sign,
  "signCompact(uint256,bytes32)(bytes32,bytes32)": signCompact,
  [`signCompact(${WALLET},bytes32)(bytes32,bytes32)`]: signCompact,
  [`createWallet(uint256)(${WALLET})`]: createWallet,
  [`createWallet(uint256,string)(${WALLET})`]: createWallet,
  [`createWallet(string)(${WALLET})`]: (vm, name: Text) =>
    createWallet(vm, BigInt(keccak(bytesToHex(Buffer.from(name)))), name),
};
