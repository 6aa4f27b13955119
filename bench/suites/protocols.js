// Real protocols, by the name of their folder. docs/figures.md says where each is from.

const HARNESS = ["--contract", "CryticTester", "--config", "echidna.yaml"];

/** `harness` is searched by every fuzzer, and `suite` timed beside forge. */
export const PROTOCOLS = {
  ousd: { solc: "0.8.28", harness: HARNESS },
  drips: { solc: "0.8.20", harness: HARNESS },
  aave: { solc: "0.8.28", harness: HARNESS, suite: "CryticToFoundry" },
  superform: { solc: "0.8.30", harness: HARNESS },
  liquity: { solc: "0.8.24", harness: HARNESS, suite: "CryticToFoundry" },
  morpho: { solc: "0.8.19", suite: "DynamicInvariantTest" },
};
