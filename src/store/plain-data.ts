// Plain data as JSON, with tags for what JSON lacks. Node's own serializer is not used, since its
// format follows the version of V8 and it is not made for hostile input.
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
  if (value instanceof Uint32Array) return ["uint32", littleEndian(value).toString("base64")];
  if (value instanceof Map) return ["map", ...Array.from(value, toJson)];
  if (value instanceof Set) return ["set", ...Array.from(value, toJson)];
  if (ArrayBuffer.isView(value)) throw new Error(`a ${value.constructor.name} cannot be kept`);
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
  if (tag === "uint32") return numbersIn(Buffer.from(text, "base64"));
  if (tag === "map") return new Map(items.map(read) as [unknown, unknown][]);
  if (tag === "set") return new Set(items.map(read));
  throw new Error("it holds a value of no known kind");
}

function littleEndian(numbers: Uint32Array): Buffer {
  const bytes = Buffer.alloc(numbers.byteLength);
  for (let i = 0; i < numbers.length; i++) bytes.writeUInt32LE(numbers[i] as number, 4 * i);
  return bytes;
}

function numbersIn(bytes: Buffer): Uint32Array {
  return new Uint32Array(bytes.length >> 2).map((_, i) => bytes.readUInt32LE(4 * i));
}

export function formatPlainData(value: unknown): string {
  return JSON.stringify(toJson(value));
}

/** Throws if the text is not what `formatPlainData` makes. */
export function parsePlainData(text: string): unknown {
  return fromJson(JSON.parse(text), 0);
}
