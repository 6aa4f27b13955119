import type { Address } from "../../primitives/bytes.js";
import type { Remapping } from "../sources/remappings.js";

/** What decides the bytecode. A field that is absent was not stated. */
export type CompilerSettings = {
  version?: string | undefined;
  optimizer?: boolean | undefined;
  runs?: number | undefined;
  optimizerDetails?: Record<string, unknown> | undefined;
  viaIR?: boolean | undefined;
  evmVersion?: string | undefined;
  bytecodeHash?: string | undefined;
  appendCBOR?: boolean | undefined;
  useLiteralContent?: boolean | undefined;
  revertStrings?: string | undefined;
  /** By id, the libraries that solc links. */
  libraries?: Record<string, Address> | undefined;
};

export type Bounds = { min?: number | undefined; max?: number | undefined };

/** One of `compilation_restrictions`. */
export type Rule = {
  paths: string;
  /** A range of solc versions. */
  version?: string | undefined;
  viaIR?: boolean | undefined;
  bytecodeHash?: string | undefined;
  runs: Bounds;
  /** By `rankEvmVersion`. */
  evm: Bounds;
};

/** `profiles` hold what each changes of the project's settings, in the order in which they are tried. */
export type Restrictions = { rules: Rule[]; profiles: CompilerSettings[] };

/** What a user states over the project's configuration. */
export type BuildOverrides = {
  settings: CompilerSettings;
  remappings: Remapping[];
  /** crytic-compile's. It does not give them to forge, so in a Foundry project they displace nothing. */
  fallbackRemappings: Remapping[];
};

/** One way in which a project has its sources compiled. */
export type BuildProfile = {
  settings: CompilerSettings;
  /** The versions to choose from, newest first, when the project lists several. */
  versions: string[];
  /** What it states for each of those. */
  settingsByVersion: Record<string, CompilerSettings>;
  /** Whether it has settings that only a build's record can tell. */
  hasUnreadSettings: boolean;
};

/** A project's configuration as it stands now. Folders are absolute. */
export type ProjectConfig = BuildProfile & {
  kind: "foundry" | "hardhat" | "plain";
  sourceFolder: string;
  testFolder: string;
  /** Where dependencies are installed. */
  libraryFolders: string[];
  /** Where else imports are looked for. */
  includeFolders: string[];
  /** Where the project's own tools put their output. */
  outputFolders: string[];
  artifacts: { format: "foundry" | "hardhat"; folder: string }[];
  remappings: Remapping[];
  /** For an import that is not found otherwise. */
  fallbackRemappings?: Remapping[];
  restrictions: Restrictions;
  /** Globs of the files that are compiled only if they are named or imported. */
  skip: string[];
  /** Where else it asks to import from. Only the user can allow that. */
  requestedFolders: string[];
  /** The major version of Hardhat, in a project of that kind. */
  hardhatVersion: number | undefined;
  /** Hardhat 3's build profiles, by name. A deployment may be of any. */
  profiles: Record<string, BuildProfile>;
  notes: string[];
};
