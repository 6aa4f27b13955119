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
import type { ReadStorageAction, ReadStorageOutput } from "../../schemas/chain/read-storage.js";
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

type Naming = Pick<ReadStorageOutput, "contract" | "variables" | "notes">;
type Target = { node: Node; address: Address; block: BlockId; contract: string | undefined };

/** Reads a variable by its path, or a raw slot with the names of what is in it. */
export const readSlotOrVariable: ReadStorageAction = async (session, input, task) => {
  const address = parseAddress(input.address, "address");
  const block = parseBlock(input.blockTag, "blockTag");
  const { variable, contract } = input;
  if ((variable === undefined) === (input.slot === undefined)) {
    throw new CupelError("INVALID_ARGUMENT", "Give either slot or variable.");
  }
  if (variable !== undefined) parsePath(variable);
  const wanted = variable ?? parseSlot(input.slot);
  const target = { node: await session.node(input.rpc, task), address, block, contract };
  const read = (): Promise<ReadStorageOutput> =>
    typeof wanted === "bigint"
      ? readSlot(session, target, wanted, task)
      : readPath(session, target, wanted, task);
  return target.node.whileSteady(read, task);
};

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
): Promise<ReadStorageOutput> {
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
): Promise<ReadStorageOutput> {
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

function guessType(word: bigint): ReadStorageOutput["decoded"] {
  if (word <= 1n) return { type: "bool", value: word === 1n };
  // Amounts stay far below 2^128, and hardly any address starts with eight zero digits.
  if (word < 1n << 128n) return { type: "uint256", value: `${word}` };
  if (word >= 1n << 160n) return { type: "bytes32", value: wordToHex(word) };
  return { type: "address", value: checksumAddress(wordToAddress(word)) };
}

function getPlacement({ offset, type }: StorageLocation): { offset: number; size: number } {
  return { offset, size: Number(type.numberOfBytes) };
}
