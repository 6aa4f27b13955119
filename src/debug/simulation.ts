import type { DecodedLog } from "../abi/events.js";
import { cut, formatBytes, type Json } from "../abi/format.js";
import type { CallKind, Hardfork, Status } from "../evm/types.js";
import type { Address, Hex } from "../primitives/bytes.js";

/** How much of a simulation is shown. */
export type OutputControls = {
  includeCallTrace: boolean;
  includeStateDiff: boolean;
  includeOpcodeFrames: boolean;
  includeRawResponse: boolean;
  maxTraceNodes: number;
  maxTraceDepth: number;
};

export const DEFAULT_CONTROLS: OutputControls = {
  includeCallTrace: true,
  includeStateDiff: false,
  includeOpcodeFrames: false,
  includeRawResponse: false,
  maxTraceNodes: 200,
  maxTraceDepth: 12,
};

/** Such controls lift the limits on the size of a reply. */
export function asksForMore(controls: OutputControls): boolean {
  const names = Object.keys(DEFAULT_CONTROLS) as (keyof OutputControls)[];
  return names.some((name) => controls[name] > DEFAULT_CONTROLS[name]);
}

/** A transaction explained, as plain data. Text from contracts is sanitized. */
export type Simulation = {
  /** What makes the answer less sure, or other than it seems. */
  warnings?: string[];
  reverted: boolean;
  simulationId?: string;
  /** Of a replay: the mined transaction, and whether status, gas and logs are its receipt's. */
  txHash?: Hex;
  matchesReceipt?: boolean;
  call: string;
  from: Address;
  /** What was returned; `0x` after a failure. */
  result: Hex;
  decoded?: Json;
  contractAddress?: Address;
  revertReason?: string;
  revertData?: Hex;
  error?: string;
  explanation?: string;
  /** In hex. */
  gasUsed: Hex;
  blockNumber: string;
  chainId?: string;
  hardfork?: Hardfork;
  stack: StackEntry[];
  logs: SimulatedLog[];
  transfers: Transfer[];
  netChanges?: NetChange[];
  innerCalls?: InnerCall[];
  callTrace?: TraceNode[];
  /** How many rows `includeOpcodeFrames` would add. */
  hiddenOpcodeFrames?: number;
  stateDiff?: StateChange[];
  /** The recognised contracts that ran, by address. */
  contracts: Record<Address, string>;
  notes?: string[];
};

/** A saved simulation on one line. */
export type SimulationSummary = Pick<
  Simulation,
  "call" | "from" | "reverted" | "revertReason" | "gasUsed" | "chainId" | "blockNumber" | "txHash"
> & { simulationId: string; savedAt: string };

export type StackEntry = {
  contract: string;
  function: string;
  address: Address;
  path?: string;
  line?: number;
  text?: string;
};

export type SimulatedLog = { address: Address; topics: Hex[]; data: Hex; decoded?: DecodedLog };

type ShownLog = { topics: string[]; data: string; decoded?: { text: string } | undefined };

export function logText({ decoded, topics, data }: ShownLog): string {
  const raw = `topics [${topics.join(", ")}], data ${formatBytes(data as Hex, 64)}`;
  return cut(decoded?.text ?? raw, 400);
}

export const TRANSFER_KINDS = ["ether", "erc20", "erc721", "erc1155"] as const;

export type Transfer = {
  kind: (typeof TRANSFER_KINDS)[number];
  from: Address;
  to: Address;
  token?: Address;
  symbol?: string;
  decimals?: number;
  /** In the smallest unit. An ERC-721 transfer has none. */
  amount?: string;
  /** The amount in whole tokens, where the decimals are known. */
  formatted?: string;
  tokenId?: string;
};

/** What an account gained of one asset; a loss is negative. */
export type NetChange = Pick<Transfer, "kind" | "token" | "symbol" | "tokenId" | "formatted"> & {
  address: Address;
  amount: string;
};

/** A call that the transaction's calldata carries, at depth 0, or that such a call carries. */
export type InnerCall = {
  depth: number;
  text: string;
  to?: Address;
  value?: string;
  delegates?: true;
};

export type StateChange = {
  address: Address;
  slot: Hex;
  variable?: string;
  before: string | boolean;
  after: string | boolean;
};

export const ACTION_KINDS = ["log", "sload", "sstore", "selfdestruct", "cut"] as const;

/** One row of the call tree, which is listed in the order of execution. */
export type TraceNode = {
  depth: number;
  /** Only Tenderly's traces have rows for `internal` functions. */
  kind: CallKind | "internal" | (typeof ACTION_KINDS)[number];
  text: string;
  from?: Address;
  to?: Address;
  value?: string;
  gasUsed?: string;
  status?: Status;
  /** What it returned, or why it reverted. */
  outcome?: string;
  /** It failed, but that is not the failure that ended the transaction. */
  caught?: true;
  /** How often it ran, one after the other and alike in all. */
  times?: number;
  input?: string;
  output?: string;
};
