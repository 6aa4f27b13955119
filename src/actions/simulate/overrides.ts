import { parseAddress, parseBytes, parseInteger, parseWord } from "../../abi/values.js";
import type { BlockId } from "../../chain/blocks.js";
import type { Node } from "../../chain/node.js";
import { storageAt } from "../../chain/storage.js";
import type { Block } from "../../evm/types.js";
import { type Address, checksumAddress } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import type { StateInput } from "../../schemas/simulation.js";
import { codeAt } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";
import { type Layouts, locateIn, resolveLayouts } from "../../session/storage-variables.js";
import type { AccountOverride, StateOverrides } from "../../simulation/messages.js";
import { Slots } from "../../storage-layout/slots.js";
import { writeVariable } from "../../storage-layout/write.js";

/** All but `storage`, which needs the chain. */
export function parseOverrides(given: StateInput["stateOverrides"] = {}): StateOverrides {
  const overrides: StateOverrides = new Map();
  for (const [key, { balance, nonce, code, state, stateDiff }] of Object.entries(given)) {
    const address = parseAddress(key, "A key of stateOverrides");
    const label = `stateOverrides.${checksumAddress(address)}`;
    if (overrides.has(address)) refuse(`${label} is given twice. Merge the two.`);
    if (state && stateDiff) {
      refuse(`${label} has both state, which replaces all storage, and stateDiff. Give one.`);
    }
    overrides.set(address, {
      ...(balance !== undefined && { balance: parseInteger(balance, `${label}.balance`) }),
      ...(nonce !== undefined && { nonce: parseInteger(nonce, `${label}.nonce`, { bits: 64 }) }),
      ...(code !== undefined && { code: parseBytes(code, `${label}.code`) }),
      ...(state && { state: parseSlots(state, `${label}.state`) }),
      ...(stateDiff && { stateDiff: parseSlots(stateDiff, `${label}.stateDiff`) }),
    });
  }
  return overrides;
}

/** Writes each account's `storage` into its overrides, over the rest of them. Gives notes. */
export async function overrideVariables(
  session: Session,
  given: StateInput["stateOverrides"] = {},
  { node, block, overrides }: { node: Node; block: BlockId; overrides: StateOverrides },
  task: Task,
): Promise<string[]> {
  const notes: string[] = [];
  for (const [key, { storage = {} }] of Object.entries(given)) {
    const address = parseAddress(key, "A key of stateOverrides");
    const override = overrides.get(address) as AccountOverride;
    const words = override.state ?? override.stateDiff ?? new Map<bigint, bigint>();
    const read = storageAt(node, address, block, task);
    const slots = new Slots(async (slot) => words.get(slot) ?? (override.state ? 0n : read(slot)));
    let layouts: Layouts | undefined;
    const layoutsOnce = async (): Promise<Layouts> => {
      layouts ??= await layoutsAt(address, override);
      return layouts;
    };
    for (const [name, value] of Object.entries(storage)) {
      if (/^\s*\d/.test(name)) {
        const word = parseWord(value, `The value for slot ${sanitize(name, 70)}`);
        slots.written.set(parseInteger(name, "A slot in storage"), word);
        continue;
      }
      const { location } = await locateIn(layoutsOnce, name);
      await writeVariable(location, value, slots);
    }
    notes.push(...(layouts?.notes ?? []));
    for (const [slot, word] of slots.written) words.set(slot, word);
    if (!override.state && words.size > 0) override.stateDiff = words;
  }
  return notes;

  async function layoutsAt(address: Address, { code }: AccountOverride): Promise<Layouts> {
    const codes = code ? [{ address, code }] : await codeAt(node, address, block, task);
    return resolveLayouts(session, { node, address, codes }, task);
  }
}

export function parseBlockOverrides(given: StateInput["blockOverrides"] = {}): Partial<Block> {
  const { coinbase, ...numbers } = given;
  const block: Partial<Block> = {};
  if (coinbase !== undefined) block.coinbase = parseAddress(coinbase, "blockOverrides.coinbase");
  for (const name of Object.keys(numbers) as (keyof typeof numbers)[]) {
    const bits = name === "prevRandao" ? 256 : 64;
    block[name] = parseInteger(numbers[name], `blockOverrides.${name}`, { bits });
  }
  return block;
}

function parseSlots(given: Record<string, unknown>, label: string): Map<bigint, bigint> {
  const slots = new Map<bigint, bigint>();
  for (const [key, value] of Object.entries(given)) {
    if (/^\s*[a-z_$]/i.test(key))
      refuse(`${label} takes slots. Put ${sanitize(key, 70)} in storage.`);
    const slot = parseInteger(key, `A slot of ${label}`);
    if (slots.has(slot)) refuse(`${label} gives slot ${slot} twice. Keep one.`);
    slots.set(slot, parseInteger(value, `${label}.${sanitize(key, 70)}`));
  }
  return slots;
}

function refuse(message: string): never {
  throw new CupelError("INVALID_ARGUMENT", message);
}
