import { MAX_WORD } from "../../../primitives/bytes.js";
import { CupelError } from "../../../primitives/errors.js";
import { sanitize } from "../../../primitives/sanitize.js";

/** An integer in any base that fits `uint256` or `int256`, with `_` anywhere among its digits. */
export function readInteger(text: string): bigint | undefined {
  const [, sign, digits] = /^([+-]?)(0x[\da-f_]*|0o[0-7_]*|0b[01_]*|[\d_]*)$/i.exec(text) ?? [];
  if (digits === undefined || digits.length > 1000) return undefined;
  const size = BigInt(digits.replace(/^0[box]|^/i, "$&0").replaceAll("_", ""));
  const value = sign === "-" ? -size : size;
  const most = sign ? 2n ** 255n - 1n : MAX_WORD;
  return value <= most && value >= -(2n ** 255n) ? value : undefined;
}

/** A decimal number's digits, without zeros at either end, and the power of ten of the last. */
function splitDecimal(text: string): [digits: string, exponent: number] {
  const [, whole = "", fraction = "", exponent = "0"] = /(\d+)\.?(\d*)(?:e(.*))?/.exec(text) ?? [];
  const digits = (whole + fraction).replace(/(?<!0)0+$/, "");
  const significant = digits.replace(/^0+/, "");
  return [significant, significant ? Number(exponent) + whole.length - digits.length : 0];
}

/** For a number that forge passes through a float. One that it would round gets no verdict. */
export function toExactFloat(text: string): number {
  const float = Number(text);
  if (!Number.isFinite(float) || `${splitDecimal(`${float}`)}` === `${splitDecimal(text)}`)
    return float;
  const message = `forge would round the number ${sanitize(text, 100)} to a float here, and cupel rounds no number. Write it as a string, or read it with parseJsonUint.`;
  throw new CupelError("UNSUPPORTED", message);
}

/** A number with an exponent, if it is whole. */
export function readWholeFloat(text: string): bigint | undefined {
  if (!Number.isInteger(Number(text))) return undefined;
  toExactFloat(text);
  const [digits, exponent] = splitDecimal(text);
  return (text.startsWith("-") ? -1n : 1n) * BigInt(digits) * 10n ** BigInt(exponent);
}
