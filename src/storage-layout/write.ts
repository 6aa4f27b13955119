import { parseElements, parseFields } from "../abi/arguments.js";
import { CupelError } from "../primitives/errors.js";
import {
  DEEPEST_VARIABLE,
  fixedLength,
  getMask,
  getStorageShape,
  listAssignableMembers,
  locateChunk,
  locateElement,
  type StorageLocation,
} from "./layout.js";
import { needsKey } from "./locate.js";
import { bytesHead, encodeBytes, encodeInSlot } from "./packed.js";
import type { Slots } from "./slots.js";

const MAX_SLOTS = 1024;
const MAX_VALUES = 32 * MAX_SLOTS;

/**
 * Puts into `slots.written` what Solidity's own assignment would store: neighbours in a slot are
 * kept, and what a shorter array or string no longer uses is cleared. Mappings are left as they are.
 */
export async function writeVariable(
  location: StorageLocation,
  input: unknown,
  slots: Slots,
): Promise<void> {
  if (getStorageShape(location.type) === "mapping") throw needsKey(location);
  await slots.checkIndexes(location);
  await new VariableWriter(location.path, slots).write(location, input, 0);
}

/** Stands for the zero value of any type. */
const CLEAR = Symbol("clear");

class VariableWriter {
  readonly #path: string;
  readonly #slots: Slots;
  #values = 0;

  constructor(path: string, slots: Slots) {
    this.#path = path;
    this.#slots = slots;
  }

  async write(location: StorageLocation, input: unknown, depth: number): Promise<void> {
    if (depth > DEEPEST_VARIABLE || ++this.#values > MAX_VALUES) throw this.#tooLarge();
    const label = `The value for ${location.path}`;
    switch (getStorageShape(location.type)) {
      case "mapping":
        return;
      case "struct":
        return this.#struct(location, input, label, depth);
      case "array":
        return this.#array(location, input, label, depth);
      case "bytes":
        return this.#bytes(location, input, label);
      case "value": {
        const word = await this.#slots.get(location.slot);
        const cleared = word & ~getMask(location);
        this.#set(
          location.slot,
          input === CLEAR ? cleared : encodeInSlot(location, word, input, label),
        );
      }
    }
  }

  async #struct(
    struct: StorageLocation,
    input: unknown,
    label: string,
    depth: number,
  ): Promise<void> {
    const members = listAssignableMembers(struct);
    const names = members.map((member) => member.name);
    const inputs = input === CLEAR ? names.map(() => CLEAR) : parseFields(names, input, label);
    for (const [i, { location }] of members.entries()) {
      await this.write(location, inputs[i], depth + 1);
    }
  }

  async #array(
    array: StorageLocation,
    input: unknown,
    label: string,
    depth: number,
  ): Promise<void> {
    const fixed = fixedLength(array.type);
    const size = fixed === undefined ? undefined : Number(fixed);
    const inputs = input === CLEAR ? [] : parseElements(input, label, size);
    const oldLength = fixed ?? (await this.#slots.get(array.slot));
    if (oldLength > MAX_VALUES) throw this.#tooLarge();
    if (fixed === undefined) this.#set(array.slot, BigInt(inputs.length));
    for (let i = 0; i < inputs.length || i < oldLength; i++) {
      const element = i < inputs.length ? inputs[i] : CLEAR;
      await this.write(locateElement(array, BigInt(i)), element, depth + 1);
    }
  }

  async #bytes(location: StorageLocation, input: unknown, label: string): Promise<void> {
    const { head, chunks } =
      input === CLEAR ? { head: 0n, chunks: [] } : encodeBytes(location.type, input, label);
    const old = bytesHead(await this.#slots.get(location.slot));
    const oldLength = old && !old.content ? old.length : 0n;
    this.#set(location.slot, head);
    for (let i = 0; i < chunks.length || 32 * i < oldLength; i++) {
      this.#set(locateChunk(location, BigInt(i)).slot, chunks[i] ?? 0n);
    }
  }

  #set(slot: bigint, word: bigint): void {
    this.#slots.written.set(slot, word);
    if (this.#slots.written.size > MAX_SLOTS) throw this.#tooLarge();
  }

  #tooLarge(): CupelError {
    const message = `Setting ${this.#path} would take more than ${MAX_SLOTS} slots, with what it holds now. Set its parts one at a time.`;
    return new CupelError("LIMIT_EXCEEDED", message);
  }
}
