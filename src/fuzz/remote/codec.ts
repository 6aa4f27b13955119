// Plain data as bytes: deflated JSON, with tags for what JSON lacks. Node's own serializer is not
// used, since its format follows the version of V8 and it is not made for hostile input.
import { deflateRawSync, inflateRawSync } from "node:zlib";

const DEEPEST = 200;
/** Twice what a word needs. Longer numbers would only cost time. */
const INTEGER = /^-?\d{1,160}$/;

/** Every array is tagged, so no data can be mistaken for a tag. */
function toJson(value: unknown): unknown {
  if (value === undefined) return ["undefined"];
  if (typeof value === "bigint") return ["bigint", `${value}`];
  if (typeof value === "number" && !Number.isFinite(value)) return ["number", `${value}`];
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return ["", ...Array.from(value, toJson)];
  if (value instanceof Uint8Array) return ["bytes", Buffer.from(value).toString("base64")];
  if (value instanceof Map) return ["map", ...Array.from(value, toJson)];
  if (value instanceof Set) return ["set", ...Array.from(value, toJson)];
  if (ArrayBuffer.isView(value)) throw new Error(`a ${value.constructor.name} cannot be sent`);
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, toJson(field)]));
}

function fromJson(json: unknown, depth: number): unknown {
  if (typeof json !== "object" || json === null) return json;
  if (depth > DEEPEST) throw new Error("it is nested too deeply");
  const read = (inner: unknown): unknown => fromJson(inner, depth + 1);
  if (!Array.isArray(json))
    return Object.fromEntries(Object.entries(json).map(([key, field]) => [key, read(field)]));
  const [tag, ...items] = json;
  const text = typeof items[0] === "string" ? items[0] : "";
  if (tag === "") return items.map(read);
  if (tag === "undefined") return undefined;
  if (tag === "bigint" && INTEGER.test(text)) return BigInt(text);
  if (tag === "number") return Number(text);
  if (tag === "bytes") return new Uint8Array(Buffer.from(text, "base64"));
  if (tag === "map") return new Map(items.map(read) as [unknown, unknown][]);
  if (tag === "set") return new Set(items.map(read));
  throw new Error("it holds a value of no known kind");
}

export function pack(value: unknown): Buffer {
  return deflateRawSync(JSON.stringify(toJson(value)));
}

/** Throws if the bytes are not what `pack` makes, or would inflate to more than `mostBytes`. */
export function unpack(bytes: Buffer, mostBytes: number): unknown {
  return fromJson(JSON.parse(inflateRawSync(bytes, { maxOutputLength: mostBytes }).toString()), 0);
}
