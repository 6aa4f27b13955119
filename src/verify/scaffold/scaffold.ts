import { decodeWord } from "../../decode/decode.js";
import { byteLength, checksumAddress } from "../../decode/hex.js";
import { abiTypeOf, wordType } from "../../decode/storage/layout.js";
import { CupelError } from "../../errors.js";
import type { Hex } from "../../evm/types.js";
import { compareCode, metadataHashesIn } from "../../solidity/match.js";
import type { Bytecode, ByteRange, Contract, StorageLayout } from "../../solidity/types.js";
import { inert } from "../../untrusted.js";
import { type Hole, holesOf } from "../code/check-code.js";
import { firstDifference, valuesAt } from "../code/compare-bytes.js";
import type { Creation } from "../code/creation.js";
import type { Dump } from "../dump.js";
import { withProxySlots } from "../storage/proxy-slots.js";
import { assertionLines, quoted, valueLiteral } from "./assertion-lines.js";

export type Material = {
  dump: Dump;
  chain: string | number;
  contract: Contract;
  layout: StorageLayout;
  /** The proxy's own source, if the project has it. */
  proxy: Contract | undefined;
  creation: Creation | undefined;
};

/** A verification file for what is on the chain now, with its artifacts at its end. */
export function scaffold({ dump, chain, contract, layout, proxy, creation }: Material): string {
  const { account, target, delegation, block } = dump;
  const own = delegation ? proxy : contract;
  const init = own && creation && initCodeLines(own, creation);
  const artifacts = {
    ...(init && { initCode: toArtifact(own.creation) }),
    runtimeCode: own ? toArtifact(own.runtime) : { object: account.code },
    ...(delegation && { implementationCode: toArtifact(contract.runtime) }),
  };
  const imports = [
    ...(init ? ["defineCreationBytecodeLayout"] : []),
    "defineDeployedBytecodeLayout",
    "defineStorageLayout",
    "validateEVM",
  ];
  const validation = [
    ...object("deployment:", [
      `chain: ${typeof chain === "string" ? quoted(chain) : chain},`,
      `address: "${checksumAddress(account.address)}",`,
      `blockNumber: ${block.header.number},`,
      `blockHash: "${block.header.hash}",`,
    ]),
    ...object("creation:", [...(init ?? []), ...runtimeLines("runtimeCode", own, account.code)]),
    ...(delegation
      ? object("implementation:", runtimeLines("implementationCode", contract, target.code))
      : []),
    ...object("storage:", [
      "layout: defineStorageLayout(artifact.storageLayout),",
      ...object("assertions: (s) =>", assertionLines(dump, withProxySlots(layout))),
    ]),
  ];
  return [
    "// NEEDS REVIEW. Every value in this file was read from the chain, so it verifies as it stands",
    "// and shows nothing yet. Compare each with what it should be, then delete this note.",
    "//",
    `// ${comment(contract.id)}${delegation ? ", behind a proxy" : ""}. Run it with: cupel verify FILE`,
    ...object(
      "import",
      imports.map((name) => `${name},`),
      ' from "cupel/verify";',
    ),
    "",
    "const artifact = compiled();",
    "",
    "await validateEVM({",
    ...indent(validation),
    "});",
    "",
    `/** What solc ${comment(contract.compiler.version)} made of the project's source. */`,
    ...object(
      "function compiled()",
      object(
        "return",
        [
          ...object("storageLayout:", layoutLines(layout)),
          ...Object.entries(artifacts).map(([name, code]) => `${name}: ${json(code)},`),
        ],
        " as const;",
      ),
      "",
    ),
    "",
  ].join("\n");
}

function runtimeLines(field: string, contract: Contract | undefined, code: Hex): string[] {
  const layout = `layout: defineDeployedBytecodeLayout(artifact.${field}),`;
  if (!contract) {
    const warning =
      "// REVIEW: the project has no source for this proxy. Its code is copied from the chain.";
    return object("runtimeCode:", [warning, layout]);
  }
  const { runtime } = contract;
  const holes = holesOf(runtime);
  const isUniform = holes.every(({ ranges }) => valuesAt(code, ranges).length === 1);
  if (
    compareCode(contract, code) === "none" ||
    code.length !== runtime.object.length ||
    !isUniform
  ) {
    const message = `The deployed code is not that of ${inert(contract.name)} as the project compiles it, so no file would verify. verify_deployment shows where they differ.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  }
  const immutables = holes
    .filter(({ kind }) => kind === "immutable")
    .map((hole) => immutableLine(hole, code));
  const assertions = [
    ...(immutables.length > 0 ? ["immutables: [", ...indent(immutables), "],"] : []),
    ...libraryLines(holes, code),
    ...ignoredLines(runtime, code, contract.kind === "library" ? [{ start: 1, length: 20 }] : []),
  ];
  return object("runtimeCode:", [layout, ...assertionsOf(assertions)]);
}

/** Nothing unless the init code is the project's, but for metadata hashes. */
function initCodeLines(
  { creation: bytecode }: Contract,
  { initCode, txHash }: Creation,
): string[] | undefined {
  const holes = holesOf(bytecode);
  const code = initCode.slice(0, bytecode.object.length) as Hex;
  const free = [...metadataHashesIn(bytecode.object), ...holes.flatMap(({ ranges }) => ranges)];
  if (firstDifference(bytecode.object, code, free)) return undefined;
  const words = initCode.slice(code.length).match(/.{1,64}/g) ?? [];
  const args = words.length > 0 ? [`constructorArgs: "0x${words.join("")}",`] : [];
  return object("initCode:", [
    "layout: defineCreationBytecodeLayout(artifact.initCode),",
    `source: { type: "transaction", hash: "${txHash}" },`,
    ...assertionsOf([...args, ...libraryLines(holes, code), ...ignoredLines(bytecode, code, [])]),
  ]);
}

function immutableLine({ id, name, ranges }: Hole, code: Hex): string {
  const [word = "0x"] = valuesAt(code, ranges);
  const stored = ranges[0]?.type;
  const type = stored && abiTypeOf(stored);
  const isPlain =
    type && type.kind !== "fixedBytes" && decodeWord(type, BigInt(word)) !== undefined;
  const { variants, ...numeric } = stored ?? wordType("bytes32");
  const value = isPlain ? valueLiteral(numeric, BigInt(word)).source : `"${word}"`;
  return `{ astId: ${quoted(id)}, varName: ${quoted(name)}, value: ${value} },`;
}

function libraryLines(holes: Hole[], code: Hex): string[] {
  const lines = holes
    .filter(({ kind }) => kind === "library")
    .map(
      ({ id, ranges }) => `${quoted(id)}: "${checksumAddress(valuesAt(code, ranges)[0] as Hex)}",`,
    );
  return lines.length > 0 ? object("libraries:", lines) : [];
}

/** Where code that matches but for its metadata differs. */
function ignoredLines(bytecode: Bytecode, code: Hex, free: ByteRange[]): string[] {
  const skipped = [...free, ...holesOf(bytecode).flatMap(({ ranges }) => ranges)];
  const hashes = metadataHashesIn(bytecode.object);
  const regions: ByteRange[] = [];
  for (;;) {
    const offset = firstDifference(bytecode.object, code, [...skipped, ...regions])?.offset;
    if (offset === undefined) break;
    const hash = hashes.find(({ start, length }) => start <= offset && offset < start + length);
    regions.push(hash ?? { start: offset, length: byteLength(code) - offset });
  }
  if (regions.length === 0) return [];
  return [
    "// REVIEW: the metadata differs, so this was compiled from other text than the project's.",
    `ignoredRegions: [${regions.map(({ start, length }) => `{ offset: ${start}, length: ${length} }`).join(", ")}],`,
  ];
}

function toArtifact({ object: code, links, immutables }: Bytecode): object {
  const linkReferences: Record<string, Record<string, ByteRange[]>> = {};
  for (const [id, ranges] of Object.entries(links)) {
    const path = id.slice(0, id.lastIndexOf(":"));
    linkReferences[path] = { ...linkReferences[path], [id.slice(path.length + 1)]: ranges };
  }
  const immutableReferences: Record<string, ByteRange[]> = {};
  for (const { id = "", start, length } of immutables) {
    immutableReferences[id] = [...(immutableReferences[id] ?? []), { start, length }];
  }
  return { linkReferences, immutableReferences, object: code };
}

function layoutLines({ storage, types }: StorageLayout): string[] {
  return [
    "storage: [",
    ...indent(storage.map((item) => `${json(item)},`)),
    "],",
    ...object(
      "types:",
      Object.entries(types).map(([id, type]) => `${quoted(id)}: ${json(type)},`),
    ),
  ];
}

function assertionsOf(lines: string[]): string[] {
  return lines.length > 0 ? ["assertions: () => ({", ...indent(lines), "}),"] : [];
}

function object(opening: string, lines: string[], closing = ","): string[] {
  return [`${opening} {`, ...indent(lines), `}${closing}`];
}

function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function json(value: unknown): string {
  const text = JSON.stringify(value, (key, field) =>
    key === "astId" || key === "contract" ? undefined : field,
  );
  return text.replace(/[^ -~]/g, (character) => quoted(character).slice(1, -1));
}

/** A path from the repository must not be able to end the comment that it stands in. */
function comment(text: string): string {
  return inert(text).replaceAll("*/", "* /");
}
