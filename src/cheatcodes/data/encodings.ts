// RLP, ENS names and sorting.

import { type Hex, keccak, keccakText, wordToHex } from "../../primitives/bytes.js";
import { encodeRlp } from "../../primitives/rlp.js";
import { ForgeError, inContext, reverting } from "./forge-error.js";

/** The first item of RLP. forge takes only the shortest form, and says why it refuses another. */
function splitItem(digits: string): { isList: boolean; body: string; rest: string } {
  const take = (start: number, size: number): string => {
    if (start + 2 * size > digits.length) throw new ForgeError("input too short");
    return digits.slice(start, start + 2 * size);
  };
  const first = Number.parseInt(take(0, 1), 16);
  if (first < 0x80) return { isList: false, body: take(0, 1), rest: digits.slice(2) };
  const isList = first >= 0xc0;
  const short = first - (isList ? 0xc0 : 0x80);
  const length = take(2, Math.max(0, short - 55));
  if (length.startsWith("00")) throw new ForgeError("leading zero");
  const size = length ? Number.parseInt(length, 16) : short;
  if (length && size < 56) throw new ForgeError("non-canonical size");
  const body = take(2 + length.length, size);
  if (first === 0x81 && body < "80") throw new ForgeError("non-canonical single byte");
  return { isList, body, rest: digits.slice(2 + length.length + body.length) };
}

function decodeList(digits: string): string[] {
  const list = splitItem(digits);
  if (!list.isList) throw new ForgeError("unexpected string");
  const items: string[] = [];
  for (let rest = list.body; rest; ) {
    const item = splitItem(rest);
    if (item.isList) throw new ForgeError("unexpected list");
    items.push(`0x${item.body}`);
    rest = item.rest;
  }
  return items;
}

/** As in forge, the name is not normalized, but for the selector that asks for an emoji. */
function namehash(name: string): Hex {
  const labels = name ? name.replaceAll("\uFE0F", "").split(".") : [];
  return labels.reduceRight<Hex>(
    (node, label) => keccak(`${node}${keccakText(label).slice(2)}`),
    wordToHex(0n),
  );
}

export const ENCODINGS = reverting({
  "toRlp(bytes[])(bytes)": (_vm, items: Hex[]) =>
    `0x${encodeRlp(items.map((item) => item.slice(2)))}`,
  "fromRlp(bytes)(bytes[])": (_vm, rlp: Hex) =>
    inContext("Failed to decode RLP", () => decodeList(rlp.slice(2))),
  "ensNamehash(string)(bytes32)": (_vm, name: string) => namehash(name),
  "sort(uint256[])(uint256[])": (_vm, values: bigint[]) => values.sort((a, b) => Number(a - b)),
});
