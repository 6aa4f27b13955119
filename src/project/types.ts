import type { Abi, AbiFunction } from "viem";
import type { Address, Hex } from "../primitives/bytes.js";
import type { SourceIndex } from "./syntax/source-index.js";

export type ByteRange = { start: number; length: number };

/** `id` is the declaration's in the AST. Only a contract that we compiled has the name and type. */
export type ImmutableRange = ByteRange & { id?: string; name?: string; type?: StorageType };

export type Bytecode = {
  /** Zeros stand where a library's address goes. `0x` for an interface or abstract contract. */
  object: Hex;
  /** By library id (`path/File.sol:Name`), where its address goes. */
  links: Record<string, ByteRange[]>;
  /** Where immutables are written. Empty in creation code. */
  immutables: ImmutableRange[];
  sourceMap?: string | undefined;
};

/** solc's `storageLayout` output. */
export type StorageLayout = { storage: StorageItem[]; types: Record<string, StorageType> };
export type StorageItem = {
  label: string;
  slot: string;
  offset: number;
  type: string;
  /** Not from solc's layout: an ERC-7201 namespace is listed as a variable named after its struct. */
  namespace?: string;
};
export type StorageType = {
  label: string;
  encoding: "inplace" | "mapping" | "dynamic_array" | "bytes";
  numberOfBytes: string;
  key?: string;
  value?: string;
  base?: string;
  members?: StorageItem[];
  /** Not from solc's layout but from the AST: a user-defined value type's underlying type. */
  underlying?: string;
  /** Likewise, an enum's member names. */
  variants?: string[];
};

/** One compiled contract, as plain data that can cross to a worker. */
export type Contract = {
  /** `path/File.sol:Name`, with the path relative to the project. */
  id: string;
  name: string;
  path: string;
  kind: "contract" | "abstract" | "interface" | "library";
  abi: Abi;
  /** A library's, by selector. Its ABI lacks some, and gives other selectors for the rest. */
  libraryFunctions?: Record<Hex, AbiFunction> | undefined;
  creation: Bytecode;
  runtime: Bytecode;
  /** Absent when the compiler is too old to give one, or it was not asked for. */
  storageLayout?: StorageLayout | undefined;
  compiler: { version: string; evmVersion?: string | undefined };
  /** Whether we compiled it, or took the project's artifact as found. */
  origin: "compiled" | "artifact";
  /** By id, the libraries that solc linked into its runtime code, as the project's settings asked. */
  linkedAt?: Record<string, Address>;
  /** We compiled it with no metadata at its end, so what looks like that is data. */
  lacksMetadata?: boolean;
};

/** `importAs` is what a test imports, if that is not the path. */
export type SourceFile = { path: string; content: string; index: SourceIndex; importAs?: string };

/** A contract with what it takes to deploy it and to explain what it does. */
export type Build = {
  contract: Contract;
  /** Everything that its source declares or imports, itself and its libraries included. */
  contracts: Contract[];
  /** Every error and event declared in those sources, in libraries and at file level too. */
  declarations: Abi;
  /** By the file index that source maps use. Present when source maps were asked for. */
  sources?: Record<number, SourceFile> | undefined;
  /** The build profile that had to be chosen for it to match some deployed code. */
  profile?: string;
  /** What the user should know: a compiler downloaded or substituted, artifacts used as found. */
  notes: string[];
};

/** What a request needs beyond the ABI. Less is faster. */
export type Needs = {
  bytecode?: boolean;
  storageLayout?: boolean;
  sourceMaps?: boolean;
  /** Never take the project's artifacts, which can lie. */
  fromSource?: boolean;
  /** It is only run, so after an edit it may be compiled against what is known of its imports. */
  isTest?: boolean;
  /** One of `Project.listProfiles`. */
  profile?: string | undefined;
};

export type Declaration = Pick<Contract, "id" | "name" | "path" | "kind">;
