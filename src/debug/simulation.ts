import type { DecodedLog } from "../decode/events.js";
import type { Json } from "../decode/format.js";
import type { Address, CallKind, Hardfork, Hex, Status } from "../evm/types.js";

/** How much of a simulation is shown. */
export type OutputControls = {
  includeCallTrace: boolean;
  includeStateDiff: boolean;
  includeOpcodeFrames: boolean;
  includeRawResponse: boolean;
  maxTraceNodes: number;
  maxTraceDepth: number;
};

/** A transaction explained, as plain data. Text from contracts has passed the gate. */
export type Simulation = {
  /** What makes the answer less sure, or other than it seems. */
  warnings?: string[];
  reverted: boolean;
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
  hardfork: Hardfork;
  stack: StackEntry[];
  logs: SimulatedLog[];
  transfers: Transfer[];
  callTrace?: TraceNode[];
  stateDiff?: StateChange[];
  /** The recognised contracts that ran, by address. */
  contracts: Record<Address, string>;
  notes?: string[];
};

export type StackEntry = {
  contract: string;
  function: string;
  address: Address;
  path?: string;
  line?: number;
  text?: string;
};

export type SimulatedLog = { address: Address; topics: Hex[]; data: Hex; decoded?: DecodedLog };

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
  kind: CallKind | (typeof ACTION_KINDS)[number];
  text: string;
  from?: Address;
  to?: Address;
  value?: string;
  gasUsed?: string;
  status?: Status;
  /** What it returned, or why it reverted. */
  outcome?: string;
  input?: string;
  output?: string;
};
