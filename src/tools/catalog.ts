import type { Tool } from "../schemas/tool.js";
import { createSnapshot } from "./chain/create-snapshot.js";
import { deployContract } from "./chain/deploy-contract.js";
import { forkChain } from "./chain/fork-chain.js";
import { impersonate } from "./chain/impersonate.js";
import { readAccount } from "./chain/read-account.js";
import { readBytecode } from "./chain/read-bytecode.js";
import { readEvents } from "./chain/read-events.js";
import { readStorage } from "./chain/read-storage.js";
import { revertSnapshot } from "./chain/revert-snapshot.js";
import { sendTx } from "./chain/send-tx.js";
import { setState } from "./chain/set-state.js";
import { loadContractTools } from "./contract/load-contract-tools.js";
import { getSimulation } from "./debug/get-simulation.js";
import { listSimulations } from "./debug/list-simulations.js";
import { simulateBundle } from "./debug/simulate-bundle.js";
import { simulateTx } from "./debug/simulate-tx.js";
import { traceTransaction } from "./debug/trace-transaction.js";
import { clearFuzzPriorities } from "./fuzz/clear-fuzz-priorities.js";
import { dumpLcov } from "./fuzz/dump-lcov.js";
import { executeSequence } from "./fuzz/execute-sequence.js";
import { exportFinding } from "./fuzz/export-finding.js";
import { fuzzSample } from "./fuzz/fuzz-sample.js";
import { fuzzStart } from "./fuzz/fuzz-start.js";
import { fuzzStatus } from "./fuzz/fuzz-status.js";
import { fuzzStop } from "./fuzz/fuzz-stop.js";
import { fuzzTarget } from "./fuzz/fuzz-target.js";
import { injectFuzzTransactions } from "./fuzz/inject-fuzz-transactions.js";
import { reloadCorpus } from "./fuzz/reload-corpus.js";
import { runTest } from "./fuzz/run-test.js";
import { showBlockers } from "./fuzz/show-blockers.js";
import { showCoverage } from "./fuzz/show-coverage.js";
import { inspectContract } from "./source/inspect-contract.js";
import { listContracts } from "./source/list-contracts.js";
import { readSource } from "./source/read-source.js";
import { searchSource } from "./source/search-source.js";
import { checkUpgrade } from "./verify/check-upgrade.js";
import { dumpStorage } from "./verify/dump-storage.js";
import { scaffoldVerification } from "./verify/scaffold-verification.js";
import { verifyDeployment } from "./verify/verify-deployment.js";

/** Every tool, in the order in which clients list them. */
export const TOOLS: Tool[] = [
  // source
  listContracts,
  readSource,
  searchSource,
  inspectContract,
  // chain: reading
  readStorage,
  readBytecode,
  readEvents,
  readAccount,
  // chain: writing
  deployContract,
  sendTx,
  impersonate,
  createSnapshot,
  revertSnapshot,
  setState,
  forkChain,
  // debug
  simulateTx,
  simulateBundle,
  traceTransaction,
  getSimulation,
  listSimulations,
  // fuzz
  fuzzStart,
  fuzzStatus,
  fuzzStop,
  fuzzTarget,
  fuzzSample,
  showCoverage,
  dumpLcov,
  injectFuzzTransactions,
  clearFuzzPriorities,
  executeSequence,
  reloadCorpus,
  showBlockers,
  exportFinding,
  runTest,
  // abi
  loadContractTools,
  // verify
  dumpStorage,
  verifyDeployment,
  scaffoldVerification,
  checkUpgrade,
];
