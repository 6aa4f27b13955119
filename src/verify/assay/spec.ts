import type { ArtifactLayout, PathIn, ValueAt } from "./typed-layout.js";

type Hex = `0x${string}`;
type Range = { readonly start: number; readonly length: number };

/** solc's `evm.bytecode` or `evm.deployedBytecode`, as Foundry's artifacts hold them. */
export type ArtifactBytecode = {
  readonly object: string;
  readonly linkReferences?: {
    readonly [path: string]: { readonly [library: string]: readonly Range[] };
  };
  readonly immutableReferences?: { readonly [astId: string]: readonly Range[] };
};

export type CreationBytecodeLayout = { readonly creation: ArtifactBytecode };
export type DeployedBytecodeLayout = { readonly runtime: ArtifactBytecode };

type CodeAssertions = {
  /** Addresses by `Name` or `path/File.sol:Name`. */
  libraries?: Readonly<Record<string, Hex>>;
  /** Bytes that are not compared. The result lists them as unchecked. */
  ignoredRegions?: readonly { offset: number; length: number }[];
};
export type InitCodeAssertions = CodeAssertions & { constructorArgs?: Hex };
export type RuntimeCodeAssertions = CodeAssertions & {
  /** `varName` is for the reader: an artifact knows an immutable only by its `astId`. */
  immutables?: readonly {
    astId: string | number;
    varName?: string;
    value: bigint | number | boolean | Hex;
  }[];
};

/** Is given the code that was found on the chain. */
type Given<Assertions> = (actual: Uint8Array) => Assertions | Promise<Assertions>;
export type RuntimeCode = {
  layout: DeployedBytecodeLayout;
  assertions?: Given<RuntimeCodeAssertions>;
};

export type StorageAssertion<Layout extends ArtifactLayout> = {
  /** Asserts a variable, or a part of one: `owner`, `balances.0xAb…`, `pools.3`, `queue.length`. */
  add<const Path extends string>(
    path: PathIn<Layout, Path>,
    value: NoInfer<ValueAt<Layout, Path>>,
  ): void;
  /** Asserts a whole slot that the layout does not name. */
  addSlot(slot: bigint | number | Hex, word: bigint | Hex): void;
  /** Asserts a slot of which only the hash is known. */
  addHashedSlot(hashedSlot: Hex, word: bigint | Hex): void;
};

export type ValidateEVMOptions<Layout extends ArtifactLayout = ArtifactLayout> = {
  deployment: {
    /** A network's name, whose `<CHAIN>_RPC_URL` is used if set, or a chain id. */
    chain: string | number;
    address: Hex;
    /** The default is the latest. A pinned block's replies are cached. */
    blockNumber?: number | bigint;
    /** If the block has another hash, the result is that it was reorganised. */
    blockHash?: Hex;
    /** Takes the node's word for a header whose hash cannot be recomputed. The result is then partial. */
    trustHeader?: boolean;
  };
  /** Names the contract in the report. */
  meta?: { contractName?: string };
  creation?: {
    initCode?: {
      layout: CreationBytecodeLayout;
      source: { type: "transaction"; hash: Hex };
      assertions?: Given<InitCodeAssertions>;
    };
    runtimeCode?: RuntimeCode;
  };
  /** For a proxy: the code that it delegates to. `creation` is then the proxy's own. A list is for a proxy behind a proxy, outermost first. */
  implementation?: { runtimeCode: RuntimeCode } | readonly { runtimeCode: RuntimeCode }[];
  /** Code elsewhere that decides what the contract does: its beacon and its linked libraries. */
  dependencies?: readonly { address: Hex; runtimeCode: RuntimeCode }[];
  storage?: {
    layout: Layout;
    assertions: (s: StorageAssertion<Layout>) => unknown;
    /** Checks only the asserted slots, and labels the result as partial. */
    partial?: boolean;
  };
};

/** Keeps a layout's literal types, from which paths and values get theirs. */
export function defineStorageLayout<const Layout extends ArtifactLayout>(layout: Layout): Layout {
  return layout;
}

/** Takes an artifact's `bytecode`. */
export function defineCreationBytecodeLayout(
  bytecode: ArtifactBytecode | string,
): CreationBytecodeLayout {
  return { creation: typeof bytecode === "string" ? { object: bytecode } : bytecode };
}

/** Takes an artifact's `deployedBytecode`. */
export function defineDeployedBytecodeLayout(
  bytecode: ArtifactBytecode | string,
): DeployedBytecodeLayout {
  return { runtime: typeof bytecode === "string" ? { object: bytecode } : bytecode };
}
