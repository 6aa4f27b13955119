/** How cupel stands in for another server: the same tools, with that server's behaviour. */
export type CompatProfile = {
  tools: readonly string[];
  /** Whether a result's text is its JSON rather than a report. */
  jsonText: boolean;
  sourceFolder?: string;
  rpc?: string;
  impersonates?: boolean;
};

export const PROFILES = {
  "anvil-tools": {
    tools: [
      "read_source",
      "read_storage",
      "read_bytecode",
      "read_events",
      "simulate_tx",
      "send_tx",
      "impersonate",
      "create_snapshot",
      "revert_snapshot",
    ],
    jsonText: true,
    sourceFolder: "lib/v4-core/src",
    rpc: "http://127.0.0.1:8545",
    impersonates: true,
  },
  tenderly: {
    tools: [
      "tenderly_simulate_transaction",
      "tenderly_simulate_bundle",
      "tenderly_get_simulation",
      "tenderly_list_simulations",
    ],
    jsonText: false,
  },
} as const satisfies Record<string, CompatProfile>;

export type ProfileName = keyof typeof PROFILES;
