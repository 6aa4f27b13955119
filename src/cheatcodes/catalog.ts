import type { AbiFunction } from "viem";
import { toSelector, toSignature } from "../abi/functions.js";
import { parseSignature } from "../abi/signature.js";
import { DATA_TABLES } from "./data/tables.js";
import { CHECKS, FAST_PATHS, type FastPath } from "./fast-paths.js";
import { RANDOM_TABLES } from "./random/tables.js";
import { ACCOUNT_ACCESSES } from "./vm/account-accesses.js";
import { ACCOUNT_COPIES } from "./vm/account-copies.js";
import { ACCOUNTS } from "./vm/accounts.js";
import { ASSERTIONS } from "./vm/assertions.js";
import { ASSUME_AND_SKIP } from "./vm/assume-skip.js";
import { BLOCK_CHEATCODES } from "./vm/block.js";
import { BROADCAST } from "./vm/broadcast.js";
import { CODE } from "./vm/code.js";
import { DEBUG_STEPS } from "./vm/debug-steps.js";
import { DELEGATIONS } from "./vm/delegations.js";
import { DEPLOY_CODE } from "./vm/deploy-code.js";
import { EXPECTED_CALLS } from "./vm/expected-calls.js";
import { EXPECTED_CREATIONS } from "./vm/expected-creations.js";
import { EXPECTED_EMITS } from "./vm/expected-emits.js";
import { EXPECTED_REVERTS } from "./vm/expected-reverts.js";
import { FORKS } from "./vm/forks.js";
import { GAS } from "./vm/gas.js";
import { ISOLATION } from "./vm/isolation.js";
import { KEYS } from "./vm/keys.js";
import { MAPPINGS } from "./vm/mappings.js";
import { MEDUSA_CHEATCODES } from "./vm/medusa.js";
import { MOCKS } from "./vm/mocks.js";
import { NODE_REQUESTS } from "./vm/node-requests.js";
import { PERSISTENCE } from "./vm/persistence.js";
import { PRANKS } from "./vm/pranks.js";
import { RECORDING } from "./vm/recording.js";
import { RPC_URLS } from "./vm/rpc-urls.js";
import { SAFE_MEMORY } from "./vm/safe-memory.js";
import { SNAPSHOTS } from "./vm/snapshots.js";
import { STATE_DIFF } from "./vm/state-diff.js";
import { TEXT } from "./vm/text.js";
import { TRANSACTIONS } from "./vm/transactions.js";
import { VARIABLES } from "./vm/variables.js";
import type { Cheatcode, CheatDialect } from "./vm.js";

export type CatalogEntry = {
  item: AbiFunction;
  run: Cheatcode;
  shortcut: FastPath | undefined;
  /** Its result follows from its arguments, and it changes nothing. */
  isPure: boolean;
  /** It is pure where its shortcut lets it pass. */
  isCheck: boolean;
};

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
  ACCOUNT_ACCESSES,
  ACCOUNT_COPIES,
  BROADCAST,
  CODE,
  DEBUG_STEPS,
  DELEGATIONS,
  EXPECTED_CREATIONS,
  FORKS,
  ISOLATION,
  MAPPINGS,
  NODE_REQUESTS,
  PERSISTENCE,
  RPC_URLS,
  SAFE_MEMORY,
  STATE_DIFF,
  TRANSACTIONS,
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
        const isPure = TEXT[declaration] === run;
        const isCheck = toSignature(item) in CHECKS;
        return [Number(toSelector(item)) | 0, { item, run, shortcut, isPure, isCheck }];
      }),
  );
  return catalogs[key];
}

/** For decoding their calls in a trace. */
export function cheatcodeAbi(): AbiFunction[] {
  return [...catalog().values()].map(({ item }) => item);
}
