import type { AbiParameter } from "viem";
import { canonicalType } from "../abi/abi-type.js";
import { toSignature } from "../abi/functions.js";
import { keccakText } from "../primitives/bytes.js";

/** What MCP clients allow for the name of a tool or of an argument. */
const LONGEST_NAME = 64;

/** Leaves room in a name for a prefix of ordinary length. */
const LONGEST_WITH_TYPES = 52;

type Named = { name: string; inputs: readonly AbiParameter[] };

/** `tokenURI` → `token_uri`, `onERC721Received` → `on_erc721_received`. It may come out empty. */
export function snakeCase(name: string): string {
  return name
    .replace(/([a-z0-9])([A-Z])/g, "$1_$2")
    .replace(/([A-Z])([A-Z](?!s(?![a-z]))[a-z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^_|_$/g, "");
}

/**
 * A distinct name for each function or event, whatever their order. Those that would share one get
 * their types after it or, where that is long or does not tell them apart, their selector.
 */
export function itemNames(items: readonly Named[]): string[] {
  const plain = items.map(({ name }) => startingWithLetter(snakeCase(name), "fn"));
  const isShared = sharedIn(plain);
  const typed = items.map((item, i) => {
    const name = plain[i] as string;
    if (!isShared(name)) return name;
    const types = item.inputs.map((param) => canonicalType(param).replaceAll("[]", " array"));
    const withTypes = snakeCase(`${name} ${types.join(" ")}`);
    return withTypes.length <= LONGEST_WITH_TYPES ? withTypes : `${name}_${getTag(item)}`;
  });
  const isStillShared = sharedIn(typed);
  const tagged = items.map((item, i) => {
    const name = typed[i] as string;
    return isStillShared(name) ? `${plain[i]}_${getTag(item)}` : name;
  });
  // What is left: events that differ only in what is indexed, and names made to collide.
  const taken = new Set<string>();
  return tagged.map((name) => takeFreeName(name, taken));
}

/** The name with its prefix. One that is too long ends in a hash of the whole. */
export function prefixed(prefix: string, name: string): string {
  const whole = prefix === "" ? name : `${prefix}_${name}`;
  if (whole.length <= LONGEST_NAME) return whole;
  const head = whole.slice(0, LONGEST_NAME - 9).replace(/_$/, "");
  return `${head}_${keccakText(whole).slice(2, 10)}`;
}

/** A distinct key for each parameter. One that is named like a `reserved` key gets `_arg`. */
export function argumentKeys(
  params: readonly { name?: string | undefined }[],
  reserved: readonly string[] = [],
): string[] {
  const wanted = params.map(({ name = "" }, i) => {
    const key = startingWithLetter(snakeCase(name) || `arg${i}`, "arg");
    // An object has a `constructor` whether or not one was given.
    return prefixed("", [...reserved, "constructor"].includes(key) ? `${key}_arg` : key);
  });
  // A parameter keeps the name that it is declared with, so no key can mean two of them.
  const keeps = wanted.map((key, i) => params.findIndex(({ name }) => name === key) === i);
  const taken = new Set(wanted.filter((_, i) => keeps[i]));
  return wanted.map((key, i) => (keeps[i] ? key : takeFreeName(key, taken)));
}

/** The name, or else the first numbered one that is free, which is then taken. */
export function takeFreeName(name: string, taken: Set<string>): string {
  let free = name;
  for (let number = 2; taken.has(free); number++) free = prefixed(name, `${number}`);
  taken.add(free);
  return free;
}

export function startingWithLetter(name: string, lead: string): string {
  return /^[a-z]/.test(name) ? name : snakeCase(`${lead} ${name}`);
}

function getTag(item: Named): string {
  return keccakText(toSignature(item)).slice(2, 10);
}

function sharedIn(names: string[]): (name: string) => boolean {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return (name) => (counts.get(name) ?? 0) > 1;
}
