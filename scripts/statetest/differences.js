import { toHex } from "./roots.js";

const MAX_SHOWN = 20;

/** A line for each way in which two sets of accounts differ. */
export function differencesBetween(actual, expected) {
  const lines = keysOfBoth(actual, expected).flatMap((address) => {
    if (!actual.has(address)) return [`${address} is missing`];
    if (!expected.has(address)) return [`${address} should not exist`];
    const ours = getFields(actual.get(address));
    const theirs = getFields(expected.get(address));
    return keysOfBoth(ours, theirs)
      .map((field) => [field, ours.get(field) ?? "0x0", theirs.get(field) ?? "0x0"])
      .filter(([, value, wanted]) => value !== wanted)
      .map(([field, value, wanted]) => `${address} ${field} is ${value}, not ${wanted}`);
  });
  if (lines.length <= MAX_SHOWN) return lines;
  return [...lines.slice(0, MAX_SHOWN), `and ${lines.length - MAX_SHOWN} more`];
}

function keysOfBoth(left, right) {
  return [...new Set([...left.keys(), ...right.keys()])];
}

function getFields({ balance, nonce, code, storage }) {
  return new Map([
    ["balance", balance],
    ["nonce", nonce],
    ["code", toHex(code)],
    ...[...storage].map(([slot, value]) => [
      `slot 0x${slot.toString(16)}`,
      `0x${value.toString(16)}`,
    ]),
  ]);
}
