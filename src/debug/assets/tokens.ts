import { decodeUtf8, decodeValues } from "../../abi/decode.js";
import { type Address, byteLength, type Hex, hexToBuffer } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Sandbox } from "../../simulation/simulation-pool.js";
import type { Trace } from "../../trace/trace.js";
import { findTransfers, type Token } from "./transfers.js";

const MAX_TOKENS = 32;
const SYMBOL = "0x95d89b41";
const DECIMALS = "0x313ce567";
const MAX_DECIMALS = 77n;

/** The tokens that a transaction moved, asked in the state that it left. */
export async function readTokens(sandbox: Sandbox, trace: Trace): Promise<Map<Address, Token>> {
  const tokens = new Map<Address, Token>();
  for (const { token } of findTransfers(trace)) {
    if (tokens.size === MAX_TOKENS) break;
    if (token && !tokens.has(token)) tokens.set(token, await readToken(sandbox, token));
  }
  return tokens;
}

export async function readToken(sandbox: Pick<Sandbox, "view">, address: Address): Promise<Token> {
  const symbol = await sandbox.view(address, SYMBOL);
  const decimals = await sandbox.view(address, DECIMALS);
  const hasDecimals = decimals && byteLength(decimals) === 32 && BigInt(decimals) <= MAX_DECIMALS;
  return {
    symbol: symbol && readSymbol(symbol),
    decimals: hasDecimals ? Number(decimals) : undefined,
  };
}

/** Early tokens return a `bytes32`, padded with zeros, in place of a string. */
function readSymbol(data: Hex): string | undefined {
  const text =
    byteLength(data) === 32
      ? decodeUtf8(hexToBuffer(data))
      : decodeValues([{ type: "string" }], data)?.values[0];
  return (typeof text === "string" && sanitize(text, 32)) || undefined;
}
