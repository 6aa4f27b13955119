import { z } from "zod";
import { parseAddress, parseInteger } from "../../abi/values.js";
import { type BlockId, blockHeader, parseBlock } from "../../chain/blocks.js";
import type { Node } from "../../chain/node.js";
import { storageAt } from "../../chain/storage.js";
import {
  type Address,
  checksumAddress,
  toSlot,
  wordToAddress,
  wordToHex,
} from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { count } from "../../primitives/wording.js";
import { noteLines } from "../../report/sections.js";
import * as fields from "../../schemas/fields.js";
import { type Code, codeAt } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";
import {
  type Layouts,
  locateIn,
  PROXY_LAYOUTS,
  resolveLayouts,
} from "../../session/storage-variables.js";
import { getStorageShape, type StorageLocation } from "../../storage-layout/layout.js";
import { nameSlot } from "../../storage-layout/name-slot.js";
import { decodeInSlot } from "../../storage-layout/packed.js";
import { parsePath } from "../../storage-layout/path.js";
import { readVariable } from "../../storage-layout/read.js";
import { defineTool } from "../tool.js";

const typed = {
  type: z.string(),
  value: z.unknown().describe("Integers are decimal strings; a struct is an object."),
};
const placement = {
  offset: z.number().describe("Where the value starts, in bytes from the slot's low end."),
  size: z.number().describe("How many bytes of the slot it takes."),
};

const output = z.object({
  value: z.string().describe("The whole slot: 32 bytes in hex."),
  slot: z.string().describe("The slot read; for a larger variable, its first."),
  decoded: z
    .object(typed)
    .describe("By variable, the value in its true type. By slot, a guess from the bytes."),
  variable: z.string().optional(),
  text: z.string().optional().describe("The variable's value on one line, with enum names."),
  offset: placement.offset.optional(),
  size: placement.size.optional(),
  contract: z.string().optional().describe("Whose layout was used."),
  variables: z
    .array(z.object({ variable: z.string(), ...typed, text: z.string(), ...placement }))
    .optional()
    .describe("By slot: the variables in it, if the contract is known."),
  notes: fields.notes,
});
type Output = z.output<typeof output>;

type Naming = Pick<Output, "contract" | "variables" | "notes">;
type Target = { node: Node; address: Address; block: BlockId; contract: string | undefined };

export const readStorage = defineTool({
  name: "read_storage",
  title: "Read storage",
  group: "chain",
  effect: "none",
  description:
    "Reads a contract's storage, private variables too. Give variable to get a value in its true " +
    "type: the layout comes from the project's source, also behind a proxy. Or give slot for a raw " +
    "word of any contract. Transient storage, constants and immutables are not in storage.",
  input: z.object({
    address: fields.address,
    variable: z
      .string()
      .optional()
      .describe(
        "A path: owner, balances.0xAb…, pools.3.fee or pools[3].fee, queue.length. " +
          "A whole struct or array can be read too.",
      ),
    slot: fields.amount.optional().describe('In place of variable: a slot, such as "0x0".'),
    contract: fields.contract
      .optional()
      .describe("Whose layout to use (Name or path/File.sol:Name), if the code is not recognised."),
    blockTag: fields.block,
    rpc: fields.rpc,
  }),
  output,

  async run(session, input, task) {
    const address = parseAddress(input.address, "address");
    const block = parseBlock(input.blockTag, "blockTag");
    const { variable, contract } = input;
    if ((variable === undefined) === (input.slot === undefined)) {
      throw new CupelError("INVALID_ARGUMENT", "Give either slot or variable.");
    }
    if (variable !== undefined) parsePath(variable);
    const wanted = variable ?? parseSlot(input.slot);
    const target = { node: await session.node(input.rpc, task), address, block, contract };
    const read = (): Promise<Output> =>
      typeof wanted === "bigint"
        ? readSlot(session, target, wanted, task)
        : readPath(session, target, wanted, task);
    return target.node.whileSteady(read, task);
  },

  render({ value, slot, decoded, variable, text, offset, size, contract, variables, notes = [] }) {
    const lines: string[] = [];
    if (variable !== undefined) {
      const part =
        size === undefined || size === 32 ? "" : `, ${count(size, "byte")} at offset ${offset}`;
      lines.push(`${variable} = ${text}`, `Type ${decoded.type}, in ${contract}`);
      lines.push(`Slot ${slot}${part}; the whole slot is ${value}`);
    } else {
      lines.push(`Slot ${slot} = ${value}`);
      if (!variables) lines.push(`Guessed as ${decoded.type}: ${decoded.value}`);
      for (const part of variables ?? [])
        lines.push(`  ${part.variable} (${part.type}) = ${part.text}`);
    }
    return [...lines, ...noteLines(notes)].join("\n");
  },
});

function parseSlot(input: unknown): bigint {
  if (typeof input === "string" && /^\s*[g-z_$]/i.test(input)) {
    const message = `slot is a number, such as "0x0". To read ${sanitize(input, 60)} by name, give it as variable.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  return parseInteger(input, "slot");
}

async function readPath(
  session: Session,
  target: Target,
  path: string,
  task: Task,
): Promise<Output> {
  const { node, address } = target;
  const block = await pinned(node, target.block, task);
  const notes: string[] = [];
  const { contract, location } = await locateIn(async () => {
    const codes = await codeAt(node, address, block, task);
    const layouts = await resolveLayouts(session, { ...target, codes }, task);
    notes.push(...layouts.notes);
    return layouts;
  }, path);
  const reading = await readVariable(location, storageAt(node, address, block, task));
  notes.push(...reading.notes);
  return {
    value: wordToHex(reading.word),
    slot: toSlot(location.slot),
    decoded: { type: sanitize(location.type.label), value: reading.value },
    variable: location.path,
    text: reading.text,
    ...(getStorageShape(location.type) === "value" && getPlacement(location)),
    contract,
    ...(notes.length > 0 && { notes }),
  };
}

/** A variable may span slots, which must all be of one block while the chain moves on. */
async function pinned(node: Node, block: BlockId, task: Task): Promise<BlockId> {
  if (block === "pending" || typeof block !== "string") return block;
  return (await blockHeader(node, block, task)).number;
}

async function readSlot(
  session: Session,
  target: Target,
  slot: bigint,
  task: Task,
): Promise<Output> {
  const { node, address, block } = target;
  const word = await storageAt(node, address, block, task)(slot);
  const codes = await codeAt(node, address, block, task);
  return {
    value: wordToHex(word),
    slot: toSlot(slot),
    decoded: guessType(word),
    ...(await nameWord(session, { ...target, codes }, slot, word, task)),
  };
}

/** Only a contract that was named or met before is looked up, so that a raw read stays quick. */
async function nameWord(
  session: Session,
  target: Target & { codes: Code[] },
  slot: bigint,
  word: bigint,
  task: Task,
): Promise<Naming> {
  const ofProxy = namedIn(PROXY_LAYOUTS, slot, word);
  if (ofProxy.variables) return ofProxy;
  const innermost = target.codes.at(-1);
  if (target.contract === undefined) {
    if (!innermost) return { notes: [`There is no code at ${checksumAddress(target.address)}.`] };
    const known = (await session.abiRegistry()).findBuild(innermost.code, { storageLayout: true });
    if (!known?.contract.storageLayout) return {};
  }
  return namedIn(await resolveLayouts(session, target, task), slot, word);
}

function namedIn({ layouts, notes }: Layouts, slot: bigint, word: bigint): Naming {
  for (const { contract, layout } of layouts) {
    const variables = nameSlot(layout, slot, new Map()).map((location) => ({
      variable: location.path,
      type: sanitize(location.type.label),
      ...decodeInSlot(location, word),
      ...getPlacement(location),
    }));
    if (variables.length > 0) return { contract, variables, ...(notes.length > 0 && { notes }) };
  }
  return {};
}

function guessType(word: bigint): Output["decoded"] {
  if (word <= 1n) return { type: "bool", value: word === 1n };
  // Amounts stay far below 2^128, and hardly any address starts with eight zero digits.
  if (word < 1n << 128n) return { type: "uint256", value: `${word}` };
  if (word >= 1n << 160n) return { type: "bytes32", value: wordToHex(word) };
  return { type: "address", value: checksumAddress(wordToAddress(word)) };
}

function getPlacement({ offset, type }: StorageLocation): { offset: number; size: number } {
  return { offset, size: Number(type.numberOfBytes) };
}
