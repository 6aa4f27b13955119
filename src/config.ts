/** The one place that reads the environment. An empty variable counts as unset. */
function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export const environment = {
  /** Where working files go instead of the project's `.cupel/`. */
  home: (): string | undefined => variable("CUPEL_HOME"),
  /** The node of a network, whose name is given in capitals: `BASE` reads `BASE_RPC_URL`. */
  rpcUrl: (network: string): string | undefined => variable(`${network}_RPC_URL`),
  /** The key that signs on a real network. */
  privateKey: (): string | undefined => variable("PRIVATE_KEY"),
};
