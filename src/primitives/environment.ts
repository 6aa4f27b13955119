/** The one place that reads the environment. An empty variable counts as unset. */
function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export const environment = {
  /** Where working files go instead of the project's `.cupel/`. */
  home: (): string | undefined => variable("CUPEL_HOME"),
  /** The user's own folder for caches, where the platform names one. */
  userCaches: (): string | undefined => variable("XDG_CACHE_HOME") ?? variable("LOCALAPPDATA"),
  /** Folders outside a project from which it may import, listed as in PATH. */
  allowedPaths: (): string | undefined => variable("CUPEL_ALLOW_PATHS"),
  searchPath: (): string | undefined => variable("PATH"),
  /** A copy of every variable, for a program that we start. */
  inherited: (): Record<string, string | undefined> => ({ ...process.env }),
  /** The node of a network, whose name is given in capitals: `BASE` reads `BASE_RPC_URL`. */
  rpcUrl: (network: string): string | undefined => variable(`${network}_RPC_URL`),
  /** The node of a server for one contract, and where a generated one finds that contract. */
  contractRpcUrl: (): string | undefined => variable("RPC_URL"),
  contractAddress: (): string | undefined => variable("CONTRACT_ADDRESS"),
  etherscanKey: (): string | undefined => variable("ETHERSCAN_API_KEY"),
  /** Where the explorers' APIs are, for an instance of one's own. */
  etherscanUrl: (): string | undefined => variable("ETHERSCAN_URL"),
  sourcifyUrl: (): string | undefined => variable("SOURCIFY_URL"),
  /** The fork of a campaign, as settings. */
  echidna: (): Record<string, string | undefined> => ({
    rpcUrl: variable("ECHIDNA_RPC_URL"),
    rpcBlock: variable("ECHIDNA_RPC_BLOCK"),
  }),
  /** A setting of `--compat tenderly`: `API_KEY` reads `TENDERLY_API_KEY`. */
  tenderly: (name: string): string | undefined => variable(`TENDERLY_${name}`),
  /** The key that signs on a real network. */
  privateKey: (): string | undefined => variable("PRIVATE_KEY"),
};
