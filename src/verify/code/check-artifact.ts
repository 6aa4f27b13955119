// Deployed code against an artifact that the user supplied.

import { isDeepStrictEqual } from "node:util";
import type { AbiParameter } from "viem";
import { getFieldKeys } from "../../abi/abi-type.js";
import { decodeValues } from "../../abi/decode.js";
import { formatValue } from "../../abi/format.js";
import { parseBytes } from "../../abi/values.js";
import { type Address, byteLength, checksumAddress, type Hex } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import { findMetadataHashes, stripMetadata } from "../../project/bytecode/metadata.js";
import type { Bytecode, ByteRange } from "../../project/types.js";
import type { CodeMatch, Findings, Mismatch } from "../verdict.js";
import { firstDifference, withOwnAddress } from "./compare-bytes.js";
import type { Creation } from "./creation.js";
import { checkPlaceholders, type Placeholder } from "./placeholders.js";

export type StrictCode = { bytecode: Bytecode; placeholders: Placeholder[]; ignored: ByteRange[] };

/**
 * Every byte must be the artifact's, be asserted, or be in a region that the user set aside. There is
 * no word for a match in which more than metadata differs in those regions.
 */
export function checkRuntimeCode(
  { bytecode, placeholders, ignored }: StrictCode,
  { address, code }: { address: Address; code: Hex },
  findings: Findings,
): CodeMatch | undefined {
  const variable = `runtime code at ${checksumAddress(address)}`;
  const expected = withOwnAddress(bytecode.object, address);
  const filled = placeholders.flatMap(({ ranges }) => ranges);
  const hashes = findMetadataHashes(expected);
  const isButForHashes = !firstDifference(expected, code, [...filled, ...hashes]);
  const difference = firstDifference(expected, code, [...ignored, ...filled]);
  noteIgnored(expected, ignored, variable, findings);
  if (difference) {
    findings.mismatches.push({ kind: "code", variable, ...difference });
    const hash = hashes.find(({ start }) => (difference.offset ?? 0) < start + 32);
    if (isButForHashes && hash) {
      findings.notes.push(
        `The ${variable} differs only in what looks like metadata hashes. To accept the first, add { offset: ${hash.start}, length: 32 } to ignoredRegions.`,
      );
    }
    return "none";
  }
  findings.checked.push(`The ${variable}: ${count(byteLength(code), "byte")}.`);
  const setAside = placeholders.filter((placeholder) => isSetAside(placeholder, ignored));
  const kept = placeholders.filter((placeholder) => !setAside.includes(placeholder));
  checkPlaceholders(kept, code, true, findings);
  for (const { kind, name } of setAside)
    findings.omitted.push(`The ${kind} ${name}: it is ignored.`);
  if (!firstDifference(expected, code, filled)) return "exact";
  if (isButForHashes) return "metadata";
  findings.omitted.push(`Ignored bytes of the ${variable}, which differ and are not metadata.`);
  return undefined;
}

/** Tells whether the init code is as expected. `inputs`, the constructor's, name what differs. */
export function checkInitCode(
  { bytecode, placeholders, ignored }: StrictCode,
  constructorArgs: unknown,
  creation: Creation,
  findings: Findings,
  { strict = true, inputs = [] }: { strict?: boolean; inputs?: readonly AbiParameter[] } = {},
): boolean {
  const { initCode, txHash, isProved } = creation;
  const args = parseBytes(constructorArgs ?? "0x", "constructorArgs");
  const expected: Hex = `${bytecode.object}${args.slice(2)}`;
  const difference = firstDifference(expected, initCode, [
    ...ignored,
    ...placeholders.flatMap((one) => one.ranges),
  ]);
  noteIgnored(bytecode.object, ignored, "init code", findings);
  if (difference) {
    const isInArguments = (difference.offset ?? 0) >= byteLength(bytecode.object);
    const variable = isInArguments ? "constructor arguments" : "init code";
    const found: Hex = `0x${initCode.slice(bytecode.object.length)}`;
    const named = isInArguments ? differingArguments(inputs, args, found) : [];
    if (named.length > 0) findings.mismatches.push(...named);
    else findings.mismatches.push({ kind: "init-code", variable, ...difference });
    return false;
  }
  findings.checked.push(
    `The init code and ${count(byteLength(args), "byte")} of constructor arguments, in ${txHash}.`,
  );
  checkPlaceholders(
    placeholders.filter((placeholder) => !isSetAside(placeholder, ignored)),
    initCode,
    strict,
    findings,
  );
  if (!isProved)
    findings.unchecked.push("The creation transaction itself, which is the node's word.");
  return true;
}

/** None, unless both decode with nothing left over. */
function differingArguments(inputs: readonly AbiParameter[], given: Hex, found: Hex): Mismatch[] {
  const [ours, theirs] = [given, found].map((data) => decodeValues(inputs, data));
  if (ours?.unread !== 0 || theirs?.unread !== 0) return [];
  const keys = getFieldKeys(inputs);
  return inputs.flatMap((input, i): Mismatch[] => {
    if (isDeepStrictEqual(ours.values[i], theirs.values[i])) return [];
    return [
      {
        kind: "init-code",
        variable: `constructor argument ${sanitize(keys[i] as string)}`,
        expected: formatValue(input, ours.values[i]),
        actual: formatValue(input, theirs.values[i]),
      },
    ];
  });
}

function isSetAside({ expected, ranges }: Placeholder, ignored: ByteRange[]): boolean {
  const isIgnored = ({ start, length }: ByteRange): boolean =>
    ignored.some(
      (region) => region.start <= start && start + length <= region.start + region.length,
    );
  return expected === undefined && ranges.every(isIgnored);
}

function noteIgnored(code: Hex, ignored: ByteRange[], what: string, { unchecked }: Findings): void {
  if (ignored.length === 0) return;
  const regions = ignored.map((region) => describeRegion(code, region));
  unchecked.push(`Ignored in the ${what}: ${sanitize(regions.join("; "), 600)}.`);
}

function describeRegion(code: Hex, { start, length }: ByteRange): string {
  const place = `${count(length, "byte")} at ${start}`;
  const isHash = findMetadataHashes(code).some(
    (hash) => hash.start <= start && start + length <= hash.start + hash.length,
  );
  if (start >= byteLength(stripMetadata(code))) {
    return `${place}, ${isHash ? "the metadata hash (of the source text)" : "solc's metadata"}`;
  }
  // Away from the end of the code, an artifact does not tell one from a constant of the same form.
  return isHash ? `${place}, which look like a metadata hash` : place;
}
