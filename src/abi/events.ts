import type { AbiEvent, AbiParameter } from "viem";
import type { Hex } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import { type AbiValue, elementaryType, getFieldKeys } from "./abi-type.js";
import { decodeValues } from "./decode.js";
import { formatValue, type Json, toNamedJson } from "./format.js";
import { formatSignature, toTopic } from "./functions.js";

export type RawLog = { topics: readonly Hex[]; data: Hex };

export type DecodedLog = {
  eventName: string;
  signature: string;
  /** In declared order. An unnamed argument is `argN`. */
  args: Record<string, Json>;
  /** The indexed strings, bytes, arrays and structs, of which a log holds only the hash. */
  hashed?: string[];
  text: string;
};

/** The log as this event, if its topics and data are exactly what the event would emit. */
export function decodeEvent(event: AbiEvent, log: RawLog): DecodedLog | undefined {
  const topics = [...log.topics];
  if (!event.anonymous && topics.shift()?.toLowerCase() !== toTopic(event)) return undefined;
  const plain = event.inputs.filter((param) => !param.indexed);
  if (topics.length !== event.inputs.length - plain.length) return undefined;
  const body = decodeValues(plain, log.data);
  if (!body || body.unread > 0) return undefined;

  const params: AbiParameter[] = [];
  const values: AbiValue[] = [];
  for (const input of event.inputs) {
    const param = isHashed(input) ? { name: input.name ?? "", type: "bytes32" } : input;
    const source = input.indexed ? decodeValues([param], topics.shift() as Hex) : body;
    const value = source?.values.shift();
    if (value === undefined) return undefined;
    params.push(param);
    values.push(value);
  }
  return describeLog(event, params, values);
}

function describeLog(event: AbiEvent, params: AbiParameter[], values: AbiValue[]): DecodedLog {
  const keys = getFieldKeys(params);
  const hashedKeys = keys.filter((_, i) => params[i] !== event.inputs[i]);
  const shown = params.map((param, i) => {
    const key = keys[i] as string;
    const value = `${hashedKeys.includes(key) ? "hash " : ""}${formatValue(param, values[i])}`;
    return param.name ? `${key}: ${value}` : value;
  });
  const eventName = sanitize(event.name, 120);
  return {
    eventName,
    signature: formatSignature(event),
    args: toNamedJson(params, values),
    ...(hashedKeys.length > 0 && { hashed: hashedKeys }),
    text: `${eventName}(${shown.join(", ")})`,
  };
}

function isHashed(param: AbiEvent["inputs"][number]): boolean {
  const kind = elementaryType(param.type)?.kind;
  return param.indexed === true && (kind === undefined || kind === "string" || kind === "bytes");
}
