import { z } from "zod";
import { ACTION_KINDS, TRANSFER_KINDS } from "../debug/simulation.js";
import { CALL_KINDS } from "../evm/types.js";
import * as fields from "./fields.js";

export type TransactionInput = z.output<z.ZodObject<typeof transactionFields>>;
export type StateInput = z.output<z.ZodObject<typeof stateFields>>;

const slots = z.record(z.string(), fields.amount);

const stateOverrides = z
  .record(
    z.string(),
    z.strictObject({
      balance: fields.amount.optional(),
      nonce: fields.amount.optional(),
      code: fields.bytes.optional().describe("Runtime code in hex."),
      state: slots.optional().describe("Slot → value. Every other slot becomes zero."),
      stateDiff: slots.optional().describe("Slot → value. Other slots keep their values."),
      storage: z
        .record(z.string(), fields.value)
        .optional()
        .describe('Variable or slot → value: {"balanceOf.0xAb…": "1 ether", "paused": false}.'),
    }),
  )
  .optional()
  .describe("By address, state to pretend for this simulation only.");

export const MAX_BUNDLE = 20;

/** What one transaction is. */
export const transactionFields = {
  to: fields.address.optional().describe("The address to call. Leave it out to create a contract."),
  ...fields.call,
  contract: fields.contract
    .optional()
    .describe(
      "Whose ABI to use. Without to, the contract to create, with args for its constructor.",
    ),
  functionName: z.string().optional().describe("The function of abi that data calls."),
  from: fields.address
    .optional()
    .describe(
      "Any sender; no key is needed. Default: a development node's first account, else zero.",
    ),
  value: fields.amount.optional().describe('Wei to send: "1000", "0x3e8" or "1.5 ether".'),
  gasLimit: fields.amount.optional().describe("Default: the block's limit, 50 million at most."),
  gasPrice: fields.amount.optional().describe("In wei. Default: 0, with no check of the base fee."),
};

const quantity = fields.textOrNumber.optional();

/** Where transactions run. */
export const stateFields = {
  blockNumber: fields.block,
  stateOverrides,
  blockOverrides: z
    .strictObject({
      number: quantity,
      timestamp: quantity,
      coinbase: z.string().optional(),
      baseFee: quantity,
      gasLimit: quantity,
      prevRandao: quantity,
      blobBaseFee: quantity,
    })
    .optional()
    .describe("What the code sees as block.number, block.timestamp and so on."),
  rpc: fields.rpc,
  network: quantity.describe(
    'In place of rpc: a network\'s name, such as "base", or its chain id.',
  ),
  save: z.boolean().default(true).describe("Keep it for get_simulation."),
};

export const outputControls = {
  includeCallTrace: z.boolean().default(true).describe("Give the call tree."),
  includeStateDiff: z.boolean().default(false).describe("Give storage changes by variable name."),
  includeOpcodeFrames: z
    .boolean()
    .default(false)
    .describe("Put SLOAD, SSTORE and LOG rows in the call tree."),
  maxTraceNodes: z
    .int()
    .min(1)
    .max(10_000)
    .default(200)
    .describe("Most rows of the call tree. Past 200, the limits on size are lifted."),
  maxTraceDepth: z.int().min(0).max(1024).default(12).describe("Deepest row of the call tree."),
  includeRawResponse: z
    .boolean()
    .default(false)
    .describe("Add each call's undecoded input and output to the call tree."),
};

export const stackEntry = z.object({
  contract: z.string().describe("Where the function is declared; the address if that is unknown."),
  function: z.string().describe("A function or modifier; the selector if it is unknown."),
  address: z.string().describe("Whose code ran."),
  path: z.string().optional(),
  line: z.number().optional(),
  text: z.string().optional().describe("That line of source."),
});

const transfer = z.object({
  kind: z.enum(TRANSFER_KINDS),
  from: z.string(),
  to: z.string(),
  token: z.string().optional(),
  symbol: z.string().optional(),
  decimals: z.number().optional(),
  amount: z.string().optional().describe("In the smallest unit. An ERC-721 transfer has none."),
  formatted: z.string().optional().describe("The amount in whole tokens or ether."),
  tokenId: z.string().optional(),
});

export const traceNode = z.object({
  depth: z.number(),
  kind: z
    .enum([...CALL_KINDS, "internal", ...ACTION_KINDS])
    .describe("A cut stands for rows left out."),
  text: z.string(),
  from: z.string().optional().describe("msg.sender inside the call."),
  to: z.string().optional().describe("Whose code ran."),
  value: z.string().optional().describe("msg.value inside the call."),
  gasUsed: z.string().optional().describe("In decimal."),
  status: z.string().optional(),
  outcome: z.string().optional().describe("What it returned, or why it failed."),
  caught: z.boolean().optional().describe("It failed, but did not end the transaction."),
  times: z.number().optional().describe("How often it ran in a row."),
  input: z.string().optional(),
  output: z.string().optional(),
});

const delegates = { delegates: z.boolean().optional() };

const stateChange = z.object({
  address: z.string(),
  slot: z.string(),
  variable: z.string().optional(),
  before: z.union([z.string(), z.boolean()]).describe("The variable's value, else the raw word."),
  after: z.union([z.string(), z.boolean()]),
});

export const simulation = z.object({
  warnings: z.array(z.string()).optional().describe("Why the result may not be what it seems."),
  reverted: z.boolean().describe("Whether it failed, in any way."),
  simulationId: z.string().optional().describe("For get_simulation."),
  txHash: z.string().optional().describe("The mined transaction that was replayed."),
  matchesReceipt: z.boolean().optional().describe("Whether its status, gas and logs are as mined."),
  call: z.string().describe("The transaction, decoded."),
  from: z.string(),
  result: z.string().describe("The return data; 0x after a failure."),
  decoded: z.unknown().optional().describe("The return value; several as an array."),
  contractAddress: z.string().optional().describe("What a creation would create."),
  revertReason: z.string().optional(),
  revertData: z.string().optional(),
  error: z.string().optional(),
  explanation: z.string().optional().describe("What the revert data does not say."),
  gasUsed: z.string().describe("In hex, as a receipt would give it."),
  blockNumber: z.string().describe("block.number during the run."),
  chainId: z.string().optional(),
  hardfork: z.string().optional(),
  stack: z.array(stackEntry).describe("Where it failed, innermost first."),
  logs: z.array(fields.logField),
  transfers: z.array(transfer),
  netChanges: z
    .array(transfer.omit({ from: true, to: true, decimals: true }).extend({ address: z.string() }))
    .optional()
    .describe("The sum of the transfers by account and asset; a loss is negative."),
  innerCalls: z
    .array(traceNode.pick({ depth: true, text: true, to: true, value: true }).extend(delegates))
    .optional()
    .describe("Calls that the calldata carries, as for a multicall, a Safe or a timelock."),
  hiddenOpcodeFrames: z.number().optional().describe("Rows that includeOpcodeFrames would add."),
  callTrace: z.array(traceNode).optional().describe("The call tree's rows, in order of execution."),
  stateDiff: z.array(stateChange).optional(),
  contracts: z
    .record(z.string(), z.string())
    .describe("Names of the contracts that ran, by address."),
  notes: fields.notes,
});

export const simulateInput = z.object({
  ...transactionFields,
  ...stateFields,
  ...outputControls,
  html: fields.html,
});

export const simulateOutput = simulation.extend({ htmlPath: fields.htmlPath });
