// Keys from a BIP-39 phrase, along a BIP-32 path.

import { pbkdf2Sync } from "node:crypto";
import { bytesToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { library } from "../../primitives/libraries.js";
import { rememberKey } from "../vm/keys.js";
import type { Vm } from "../vm.js";
import { ForgeError, quote, reverting } from "./forge-error.js";

type HdKey = import("@scure/bip32").HDKey;

const USUAL_PATH = "m/44'/60'/0'/0/";
const HARDENED = 2 ** 31;
const MAX_REMEMBERED = 10_000;
const MAX_PATH_STEPS = 255;
const MAX_KEPT = 256;

/** The library's name for each of forge's languages. */
const WORDLISTS = new Map([
  ["chinese_simplified", "simplified-chinese"],
  ["chinese_traditional", "traditional-chinese"],
  ..."czech english french italian japanese korean portuguese spanish"
    .split(" ")
    .map((name) => [name, name] as const),
]);

/** Tests ask for key after key under one parent, which takes a hundred times as long to derive. */
const parents = new Map<string, HdKey>();

function checkPhrase(phrase: string, language: string): void {
  const { wordlist } = library(`@scure/bip39/wordlists/${WORDLISTS.get(language)}`);
  const words = phrase.split(" ");
  const unknown = words.find((word) => !wordlist.includes(word));
  if (unknown !== undefined) throw new ForgeError(`the word \`${unknown}\` is invalid`);
  if (![12, 15, 18, 21, 24].includes(words.length))
    throw new ForgeError(
      `the mnemonic's entropy length \`${Math.ceil((11 * words.length) / 8)}\` is invalid`,
    );
  if (!library("@scure/bip39").validateMnemonic(phrase, wordlist))
    throw new ForgeError(`the phrase \`${phrase}\` is invalid`);
}

function parsePath(path: string): number[] {
  const steps = path.split("/").filter((step) => step !== "m");
  if (steps.length > MAX_PATH_STEPS)
    throw new CupelError(
      "LIMIT_EXCEEDED",
      `A derivation path may have ${MAX_PATH_STEPS} steps at most.`,
    );
  return steps.map((step) => {
    const [, digits, mark] = /^\+?(\d+)(['h]?)$/.exec(step) ?? [];
    const index = Number(digits);
    if (index < 2 ** 32) return mark ? (index + HARDENED) % 2 ** 32 : index;
    throw new ForgeError(`Malformatted index during derivation: ${path}`);
  });
}

function deriveKey(phrase: string, prefix: string, index: bigint, language = "english"): bigint {
  if (!WORDLISTS.has(language))
    throw new ForgeError(`unsupported mnemonic language: ${quote(language)}`);
  const steps = parsePath(`${prefix.replace(/\/$/, "")}/${index}`).slice(0, -1);
  if (parents.size >= MAX_KEPT) parents.clear();
  const parent = getOrInsert(parents, `${language} ${steps} ${phrase}`, () => {
    checkPhrase(phrase, language);
    const seed = pbkdf2Sync(phrase, "mnemonic", 2048, 64, "sha512");
    const master = library("@scure/bip32").HDKey.fromMasterSeed(seed);
    return steps.reduce((key, step) => key.deriveChild(step), master);
  });
  return BigInt(bytesToHex(parent.deriveChild(Number(index)).privateKey as Uint8Array));
}

function rememberKeys(
  vm: Vm,
  phrase: string,
  path: string,
  language: string,
  count: bigint,
): string[] {
  if (count > MAX_REMEMBERED)
    throw new CupelError("LIMIT_EXCEEDED", `vm.rememberKeys takes ${MAX_REMEMBERED} keys at most.`);
  const keys = Array.from({ length: Number(count) }, (_, i) =>
    deriveKey(phrase, path, BigInt(i), language),
  );
  return keys.map((key) => rememberKey(vm, key) as string);
}

const atUsualPath = (_vm: Vm, phrase: string, index: bigint, language?: string): bigint =>
  deriveKey(phrase, USUAL_PATH, index, language);
const atPath = (_vm: Vm, ...args: Parameters<typeof deriveKey>): bigint => deriveKey(...args);

export const MNEMONICS = reverting({
  "deriveKey(string,uint32)(uint256)": atUsualPath,
  "deriveKey(string,uint32,string)(uint256)": atUsualPath,
  "deriveKey(string,string,uint32)(uint256)": atPath,
  "deriveKey(string,string,uint32,string)(uint256)": atPath,
  "rememberKeys(string,string,uint32)(address[])": (
    vm,
    phrase: string,
    path: string,
    count: bigint,
  ) => rememberKeys(vm, phrase, path, "english", count),
  "rememberKeys(string,string,string,uint32)(address[])": rememberKeys,
});
