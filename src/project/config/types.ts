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
};

/** What a user states over the project's configuration. */
export type BuildOverrides = {
  settings: CompilerSettings;
  remappings: Remapping[];
  /** crytic-compile's. It does not give them to forge, so in a Foundry project they displace nothing. */
  fallbackRemappings: Remapping[];
};

/** A project's configuration as it stands now. Folders are absolute. */
export type ProjectConfig = {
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
  settings: CompilerSettings;
  /** The versions to choose from, newest first, when the project lists several. */
  versions: string[];
  /** What it states for each of those. */
  settingsByVersion: Record<string, CompilerSettings>;
  /** Whether it has settings that only a build's record can tell. */
  hasUnreadSettings: boolean;
  notes: string[];
};
