import { decodeWord } from "../../abi/decode.js";
import { byteLength, checksumAddress, type Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { findBuildHashes } from "../../project/bytecode/metadata.js";
import type { Build, ByteRange } from "../../project/types.js";
import { toAbiType, wordType } from "../../storage-layout/layout.js";
import { compareBuild } from "../code/check-build.js";
import { firstDifference, valuesAt, withOwnAddress } from "../code/compare-bytes.js";
import type { Creation } from "../code/creation.js";
import { listPlaceholders, type Placeholder } from "../code/placeholders.js";
import type { ProvedAccount } from "../proof/proved-block.js";
import { valueLiteral } from "./assertion-lines.js";
import { indent, object, quoted } from "./source-text.js";

export function layoutLine(field: string): string {
  return `layout: defineDeployedBytecodeLayout(artifact.${field}),`;
}

export function runtimeLines(
  field: string,
  build: Build | undefined,
  deployed: ProvedAccount,
): string[] {
  const layout = layoutLine(field);
  if (!build) {
    const warning =
      "// REVIEW: the project has no source for this proxy. Its code is copied from the chain.";
    return object("runtimeCode:", [warning, layout]);
  }
  const [{ contract }, { address, code }] = [build, deployed];
  const { runtime } = contract;
  const placeholders = listPlaceholders(runtime);
  const isUniform = placeholders.every(({ ranges }) => valuesAt(code, ranges).length === 1);
  if (
    compareBuild(build, deployed).match === "none" ||
    code.length !== runtime.object.length ||
    !isUniform
  ) {
    const message = `The deployed code is not that of ${sanitize(contract.name)} as the project compiles it, so no file would verify. verify_deployment shows where they differ.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  }
  const immutables = placeholders
    .filter(({ kind }) => kind === "immutable")
    .map((placeholder) => immutableLine(placeholder, code));
  const assertions = [
    ...(immutables.length > 0 ? ["immutables: [", ...indent(immutables), "],"] : []),
    ...libraryLines(placeholders, code),
    ...ignoredLines(withOwnAddress(runtime.object, address), code, placeholders, build),
  ];
  return object("runtimeCode:", [layout, ...getAssertions(assertions)]);
}

/** Nothing unless the init code is the project's, but for metadata hashes. */
export function initCodeLines(build: Build, { initCode, txHash }: Creation): string[] | undefined {
  const bytecode = build.contract.creation;
  const placeholders = listPlaceholders(bytecode);
  const code = initCode.slice(0, bytecode.object.length) as Hex;
  const free = [
    ...findBuildHashes(bytecode.object, build),
    ...placeholders.flatMap(({ ranges }) => ranges),
  ];
  if (firstDifference(bytecode.object, code, free)) return undefined;
  const digits = initCode.slice(code.length);
  const args = digits ? [`constructorArgs: "0x${digits}",`] : [];
  return object("initCode:", [
    "layout: defineCreationBytecodeLayout(artifact.initCode),",
    `source: { type: "transaction", hash: "${txHash}" },`,
    ...getAssertions([
      ...args,
      ...libraryLines(placeholders, code),
      ...ignoredLines(bytecode.object, code, placeholders, build),
    ]),
  ]);
}

function immutableLine({ id, name, ranges }: Placeholder, code: Hex): string {
  const [word = "0x"] = valuesAt(code, ranges);
  const stored = ranges[0]?.type;
  const type = stored && toAbiType(stored);
  const isPlain =
    type && type.kind !== "fixedBytes" && decodeWord(type, BigInt(word)) !== undefined;
  const { variants, ...numeric } = stored ?? wordType("bytes32");
  const value = isPlain ? valueLiteral(numeric, BigInt(word)).source : `"${word}"`;
  return `{ astId: ${quoted(id)}, varName: ${quoted(name)}, value: ${value} },`;
}

function libraryLines(placeholders: Placeholder[], code: Hex): string[] {
  const lines = placeholders
    .filter(({ kind }) => kind === "library")
    .map(
      ({ id, ranges }) => `${quoted(id)}: "${checksumAddress(valuesAt(code, ranges)[0] as Hex)}",`,
    );
  return lines.length > 0 ? object("libraries:", lines) : [];
}

/** Where code that matches but for its metadata differs. */
function ignoredLines(
  expected: Hex,
  code: Hex,
  placeholders: Placeholder[],
  build: Build,
): string[] {
  const skipped = placeholders.flatMap(({ ranges }) => ranges);
  const hashes = findBuildHashes(expected, build);
  const regions: ByteRange[] = [];
  for (;;) {
    const offset = firstDifference(expected, code, [...skipped, ...regions])?.offset;
    if (offset === undefined) break;
    const hash = hashes.find(({ start, length }) => start <= offset && offset < start + length);
    regions.push(hash ?? { start: offset, length: byteLength(code) - offset });
  }
  if (regions.length === 0) return [];
  return [
    "// REVIEW: these bytes are solc's metadata, which holds a hash of the source text. They differ,",
    "// so the same instructions were compiled from other text (comments, names or paths).",
    `ignoredRegions: [${regions.map(({ start, length }) => `{ offset: ${start}, length: ${length} }`).join(", ")}],`,
  ];
}

function getAssertions(lines: string[]): string[] {
  return lines.length > 0 ? ["assertions: () => ({", ...indent(lines), "}),"] : [];
}
