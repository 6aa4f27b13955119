import type { AbiFunction } from "viem";
import { toSelector, toSignature } from "../abi/functions.js";
import { parseSignature } from "../abi/signature.js";
import { DATA_TABLES } from "./data/tables.js";
import { FAST_PATHS, type FastPath } from "./fast-paths.js";
import { RANDOM_TABLES } from "./random/tables.js";
import { ACCOUNTS } from "./vm/accounts.js";
import { ASSERTIONS } from "./vm/assertions.js";
import { ASSUME_AND_SKIP } from "./vm/assume-skip.js";
import { BLOCK_CHEATCODES } from "./vm/block.js";
import { DEPLOY_CODE } from "./vm/deploy-code.js";
import { EXPECTED_CALLS } from "./vm/expected-calls.js";
import { EXPECTED_EMITS } from "./vm/expected-emits.js";
import { EXPECTED_REVERTS } from "./vm/expected-reverts.js";
import { FORKS_AND_CODE } from "./vm/forks-and-code.js";
import { GAS } from "./vm/gas.js";
import { KEYS } from "./vm/keys.js";
import { MEDUSA_CHEATCODES } from "./vm/medusa.js";
import { MOCKS } from "./vm/mocks.js";
import { PRANKS } from "./vm/pranks.js";
import { RECORDING } from "./vm/recording.js";
import { SNAPSHOTS } from "./vm/snapshots.js";
import { TEXT } from "./vm/text.js";
import { VARIABLES } from "./vm/variables.js";
import type { Cheatcode, CheatDialect } from "./vm.js";

export type CatalogEntry = { item: AbiFunction; run: Cheatcode; shortcut: FastPath | undefined };

const TABLES = [
  ACCOUNTS,
  ASSERTIONS,
  BLOCK_CHEATCODES,
  EXPECTED_CALLS,
  EXPECTED_EMITS,
  EXPECTED_REVERTS,
  GAS,
  KEYS,
  MOCKS,
  ASSUME_AND_SKIP,
  FORKS_AND_CODE,
  DEPLOY_CODE,
  PRANKS,
  RECORDING,
  SNAPSHOTS,
  TEXT,
  VARIABLES,
  ...DATA_TABLES,
  ...RANDOM_TABLES,
];

const catalogs: Partial<Record<"medusa" | "others", Map<number, CatalogEntry>>> = {};

/** The cheatcodes that work, by selector as a signed integer. Hashed on first use. */
export function catalog(dialect: CheatDialect = "foundry"): Map<number, CatalogEntry> {
  const key = dialect === "medusa" ? dialect : "others";
  catalogs[key] ??= new Map(
    [...TABLES, key === "medusa" ? MEDUSA_CHEATCODES : {}]
      .flatMap((table) => Object.entries(table))
      .map(([declaration, run]) => {
        const item = parseSignature(declaration, "function", "cheatcode");
        const shortcut = FAST_PATHS[toSignature(item)];
        return [Number(toSelector(item)) | 0, { item, run, shortcut }];
      }),
  );
  return catalogs[key];
}

/** For decoding their calls in a trace. */
export function cheatcodeAbi(): AbiFunction[] {
  return [...catalog().values()].map(({ item }) => item);
}
