// What a line from a client holds, by the rules of JSON-RPC.

import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type RequestId,
} from "@modelcontextprotocol/server";
import { parseJson } from "../primitives/json.js";
import type { InputLine } from "./lines.js";

export const MAX_MESSAGE_BYTES = 10 * 1024 * 1024;
/** As the SDK allows over HTTP. */
const MAX_IN_BATCH = 100;

const LEADING_ID = /^\s*\{(?:\s*"\w+":\s*"[^"\\]*",)*\s*"id":\s*(\d+|"[\w-]*")\s*,/;
const TRAILING_ID = /,\s*"id":\s*(\d+|"[\w-]*")(?:,\s*"\w+":\s*"[^"\\]*")*\s*\}\s*$/;

type Refusal = { jsonrpc: "2.0"; id: RequestId | null; error: { code: number; message: string } };

/** The messages to deliver, and the replies for what is not a message. */
export type Received = { isBatch: boolean; messages: JSONRPCMessage[]; refusals: Refusal[] };

export function readMessages(line: InputLine): Received {
  const received: Received = { isBatch: false, messages: [], refusals: [] };
  const refuse = (
    message: string,
    id: unknown,
    code = ProtocolErrorCode.InvalidRequest,
  ): Received => {
    const known = typeof id === "string" || typeof id === "number" ? id : null;
    received.refusals.push({ jsonrpc: "2.0", id: known, error: { code, message } });
    return received;
  };
  if (typeof line !== "string") {
    // Without its id, the client would wait for a reply until it timed out.
    const [, id = ""] = LEADING_ID.exec(line.head) ?? TRAILING_ID.exec(line.tail) ?? [];
    const message = `A message may have ${MAX_MESSAGE_BYTES} bytes at most. Put a large source or ABI in a file, and give its path.`;
    return refuse(message, parseJson(id));
  }
  // This also drops the mark that PowerShell puts before what it pipes.
  const text = line.trim();
  if (text === "") return received;
  const json = parseJson(text);
  if (json === undefined) {
    const message = "This line is not JSON. Send each message on one line, in UTF-8.";
    return refuse(message, null, ProtocolErrorCode.ParseError);
  }
  const entries: unknown[] = Array.isArray(json) ? json : [json];
  if (entries.length === 0 || entries.length > MAX_IN_BATCH) {
    return refuse(`A batch must have from 1 to ${MAX_IN_BATCH} messages.`, null);
  }
  received.isBatch = Array.isArray(json);
  for (const entry of entries) {
    try {
      received.messages.push(parseJSONRPCMessage(entry));
    } catch {
      const { id, result, error } = Object(entry);
      const message =
        'This is not a request. One has "jsonrpc": "2.0", a method, a string or an integer as id, and an object as params.';
      // Two peers must not trade errors about each other's errors.
      if (result === undefined && error === undefined) refuse(message, id);
    }
  }
  return received;
}
