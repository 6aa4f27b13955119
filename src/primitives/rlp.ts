/** Bytes as hex digits without `0x`, or a list. */
export type Item = string | Item[];

const DEEPEST = 16;

export function encodeRlp(item: Item): string {
  if (typeof item !== "string") return withLength(0xc0, item.map(encodeRlp).join(""));
  return item.length === 2 && item < "80" ? item : withLength(0x80, item);
}

function withLength(base: number, body: string): string {
  const size = body.length / 2;
  if (size < 56) return (base + size).toString(16) + body;
  const length = integerDigits(BigInt(size));
  return (base + 55 + length.length / 2).toString(16) + length + body;
}

/** An integer as RLP holds it: whole bytes with no leading zero, so zero is no bytes. */
export function integerDigits(value: bigint): string {
  const digits = value === 0n ? "" : value.toString(16);
  return digits.length % 2 === 0 ? digits : `0${digits}`;
}

/** Nothing unless the digits are exactly one item. */
export function decodeRlp(digits: string): Item | undefined {
  const items = decodeItems(digits, 0);
  return items?.length === 1 ? items[0] : undefined;
}

function decodeItems(digits: string, depth: number): Item[] | undefined {
  if (depth > DEEPEST) return undefined;
  const items: Item[] = [];
  for (let at = 0; at < digits.length; ) {
    const first = Number.parseInt(digits.slice(at, at + 2), 16);
    const short = first - (first < 0xc0 ? 0x80 : 0xc0);
    const start = first < 0x80 ? at : at + 2 + 2 * Math.max(0, short - 55);
    const size = short < 56 ? short : Number.parseInt(digits.slice(at + 2, start), 16);
    at = start + (first < 0x80 ? 2 : 2 * size);
    if (!(at <= digits.length)) return undefined;
    const body = digits.slice(start, at);
    const item = first < 0xc0 ? body : decodeItems(body, depth + 1);
    if (item === undefined) return undefined;
    items.push(item);
  }
  return items;
}
