// Text as Solidity has to be given it, so that nothing a contract chose can become code.

import { type Address, checksumAddress, wordToHex } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";

const ESCAPES: Record<string, string> = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t" };

/** solc and forge read these even in a comment or a string. */
const DIRECTIVES = /(SPDX|forge)-(?=License|config)/g;

export function solidityComment(text: string, cap = 400): string {
  return `// ${sanitize(text, cap).replace(DIRECTIVES, "$1 ")}`;
}

function escaped(character: string): string {
  const code = character.codePointAt(0) as number;
  if (code > 0x7f && code <= 0xffff) return `\\u${code.toString(16).padStart(4, "0")}`;
  return Buffer.from(character).toString("hex").replace(/../g, "\\x$&");
}

/** In printable ASCII, which every version of solc takes. */
export function stringLiteral(text: string): string {
  const wellFormed = Buffer.from(text).toString();
  const body = wellFormed.replace(/["\\]|[^ -~]/gu, (c) => ESCAPES[c] ?? escaped(c));
  return `"${body.replace(DIRECTIVES, "$1\\x2d")}"`;
}

export function hexLiteral(hex: string): string {
  return hex === "0x" ? '""' : `hex"${hex.slice(2)}"`;
}

export function addressLiteral(address: Address): string {
  const isShort = BigInt(address) < 2n ** 64n;
  return isShort ? `address(0x${BigInt(address).toString(16)})` : checksumAddress(address);
}

export function wordLiteral(word: bigint): string {
  if (word < 2n ** 96n) return `bytes32(uint256(${word}))`;
  return wordToHex(word);
}

/** The letters and digits of a name, fit for a file or an identifier. */
export function plainName(name: string): string {
  const words = name.match(/[A-Za-z0-9]+/g) ?? ["unnamed"];
  return words.join("_").replace(/^\d/, "_$&").slice(0, 60);
}

export function indentSolidity(lines: string[]): string[] {
  return lines.map((line) => line && `    ${line}`);
}

export function braced(head: string, lines: string[]): string[] {
  return [`${head} {`.trimStart(), ...indentSolidity(lines), "}"];
}

/** With an empty line between those that have any. */
export function paragraphs(blocks: string[][]): string[] {
  return blocks.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}
