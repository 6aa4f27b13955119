import { checksumAddress } from "../../primitives/bytes.js";
import type { Build, Bytecode, ByteRange, StorageLayout } from "../../project/types.js";
import { withProxySlots } from "../../storage-layout/proxy-slots.js";
import type { Creation } from "../code/creation.js";
import { type Dependency, describeDependency } from "../code/dependencies.js";
import type { StorageDump } from "../dump.js";
import type { ProvedAccount } from "../proof/proved-block.js";
import { assertionLines } from "./assertion-lines.js";
import { initCodeLines, layoutLine, runtimeLines } from "./code-lines.js";
import { indent, json, object, quoted, typescriptComment } from "./source-text.js";

const TRUST_LINES = [
  "// REVIEW: this block's hash cannot be recomputed, so nothing verifies. If the chain's headers",
  "// are not of Ethereum's form and you trust the node, the next line accepts its word.",
  "// trustHeader: true,",
];

export type ScaffoldData = {
  dump: StorageDump;
  chain: string | number;
  build: Build;
  layout: StorageLayout;
  /** The source of each proxy, if the project has it. */
  proxies: (Build | undefined)[];
  dependencies: Sourced[];
  creation: Creation | undefined;
  /** By a slot's key, the constant of the source that equals it. */
  constants: ReadonlyMap<string, string>;
};

/** A dependency, with its source if the project has it. */
export type Sourced = {
  dependency: Dependency;
  deployed: ProvedAccount;
  build: Build | undefined;
  /** Whether other code is where that library should be. */
  differs: boolean;
};

/** A verification file for what is on the chain now, with its artifacts at its end. */
export function scaffold(data: ScaffoldData): string {
  const { dump, chain, build, layout, proxies, dependencies, creation, constants } = data;
  const { account, hops, target, block } = dump;
  const { contract } = build;
  const builds = [...proxies, build];
  const layers = [...hops.map(({ proxy }) => proxy), target].map((deployed, i) => {
    const field = i === 0 ? "runtimeCode" : `implementationCode${i > 1 ? i : ""}`;
    const runtime = builds[i]?.contract.runtime;
    const artifact = runtime ? toArtifact(runtime) : { object: deployed.code };
    const source = proxies[i]
      ? [`// The proxy's code is that of ${typescriptComment(proxies[i].contract.id)}.`]
      : [];
    return { field, artifact, lines: [...source, ...runtimeLines(field, builds[i], deployed)] };
  });
  const [own, ...behind] = layers.map(({ lines }) => lines);
  const init = builds[0] && creation && initCodeLines(builds[0], creation);
  const artifacts = {
    ...(init && builds[0] && { initCode: toArtifact(builds[0].contract.creation) }),
    ...Object.fromEntries(layers.map(({ field, artifact }) => [field, artifact])),
    ...Object.fromEntries(
      dependencies.flatMap(({ build }, i) =>
        build ? [[dependencyField(i), toArtifact(build.contract.runtime)]] : [],
      ),
    ),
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
      ...(block.isPinnable ? [`blockHash: "${block.header.hash}",`] : []),
      ...(block.unanchored ? TRUST_LINES : []),
    ]),
    ...object("creation:", [...(init ?? []), ...(own ?? [])]),
    ...implementationLines(behind),
    ...dependencyLines(dependencies),
    ...object("storage:", [
      "layout: defineStorageLayout(artifact.storageLayout),",
      ...object("assertions: (s) =>", assertionLines(dump, withProxySlots(layout), constants)),
    ]),
  ];
  return [
    "// NEEDS REVIEW. Every value in this file was read from the chain, so it verifies as it stands",
    "// and shows nothing yet. Compare each with what it should be, then delete this note.",
    "// It pins one block. To check the present state, run it with --block latest.",
    "//",
    `// ${typescriptComment(contract.id)}${hops.length > 0 ? ", behind a proxy" : ""}. Run it with: cupel verify FILE`,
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
    `/** What solc ${typescriptComment(contract.compiler.version)} made of the project's source. */`,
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

function implementationLines(sections: string[][]): string[] {
  if (sections.length < 2) return sections.flatMap((lines) => object("implementation:", lines));
  const items = sections.flatMap((lines) => ["{", ...indent(lines), "},"]);
  return ["implementation: [", ...indent(items), "],"];
}

function dependencyField(index: number): string {
  return `dependencyCode${index > 0 ? index + 1 : ""}`;
}

/** Code with no source is left out: a copy from the chain would verify whatever it does. */
function dependencyLines(dependencies: Sourced[]): string[] {
  const items = dependencies.flatMap(({ dependency, deployed, build, differs }, i) => {
    if (!build) {
      return [
        `// REVIEW: ${typescriptComment(describeDependency(dependency))}.`,
        "// The project has no source for it. The check is partial until you assert it here.",
      ];
    }
    const lines = [
      ...formatHeading(dependency, build, differs),
      `address: "${checksumAddress(deployed.address)}",`,
      ...(differs
        ? object("runtimeCode:", [layoutLine(dependencyField(i))])
        : runtimeLines(dependencyField(i), build, deployed)),
    ];
    return ["{", ...indent(lines), "},"];
  });
  return items.length > 0 ? ["dependencies: [", ...indent(items), "],"] : [];
}

/** Only a library's source is given by the contract's. The rest is whatever was found to match. */
function formatHeading(dependency: Dependency, { contract }: Build, differs: boolean): string[] {
  const code = typescriptComment(describeDependency(dependency));
  const id = typescriptComment(contract.id);
  if (differs) return [`// REVIEW: ${code} is not that of ${id}, so this fails.`];
  if (dependency.role === "library") return [`// ${id}`];
  return [`// REVIEW: ${code}.`, `// It matches ${id}. Is that the contract that should be there?`];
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
