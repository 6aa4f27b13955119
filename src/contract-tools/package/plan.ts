import type { Address } from "../../primitives/bytes.js";
import type { ContractInterface } from "../interface.js";
import type { OperationFilter } from "../selection.js";

export type PackagePlan = OperationFilter & {
  folder: string;
  contract: ContractInterface;
  name?: string | undefined;
  address: Address | undefined;
  network: string | undefined;
  chainId: bigint | undefined;
  rpc: string | undefined;
  events?: boolean | undefined;
  simulate?: boolean | undefined;
  force?: boolean | undefined;
};

/** How a client starts the server. */
export type Launch = { command: "node"; args: string[]; env: Record<string, string> };
