import { cut } from "../abi/format.js";
import { hexToBuffer, wordToHex } from "../primitives/bytes.js";
import { count } from "../primitives/wording.js";
import {
  DEEPEST_VARIABLE,
  dataSlot,
  fixedLength,
  getPacking,
  getStorageShape,
  listMembers,
  locateElement,
  type StorageLocation,
} from "./layout.js";
import { needsKey } from "./locate.js";
import { bytesHead, decodeInSlot, formatStoredBytes, type Shown } from "./packed.js";
import { type ReadSlot, Slots } from "./slots.js";

export type VariableValue = Shown & {
  /** The variable's first slot, whole. */
  word: bigint;
  /** What was left out, and how to get it. */
  notes: string[];
};

const MAX_ELEMENTS = 100n;
const MAX_BYTES = 4096n;
const MAX_SLOTS = 512;
const MAX_VALUES = 4096;
const MAX_NOTES = 5;
const LONGEST_TEXT = 16_000;

/** Reads a variable whole, within limits: a stored length is whatever the contract wants it to be. */
export async function readVariable(
  location: StorageLocation,
  readSlot: ReadSlot,
): Promise<VariableValue> {
  if (getStorageShape(location.type) === "mapping") throw needsKey(location);
  const slots = new Slots(readSlot);
  await slots.checkIndexes(location);
  const word = await slots.get(location.slot);
  const reader = new VariableReader(slots);
  const { value, text } = await reader.read(location, 0);
  const notes = reader.notes.slice(0, MAX_NOTES);
  const more = reader.notes.length - notes.length;
  if (more > 0) notes.push(`The same cut applies to ${count(more, "more part")}.`);
  return { value, text: cut(text, LONGEST_TEXT), word, notes };
}

class VariableReader {
  readonly notes: string[] = [];
  readonly #slots: Slots;
  #values = 0;

  constructor(slots: Slots) {
    this.#slots = slots;
  }

  async read(location: StorageLocation, depth: number): Promise<Shown> {
    const shape = getStorageShape(location.type);
    if (shape === "mapping") return { value: "(mapping)", text: "(mapping)" };
    if (depth > DEEPEST_VARIABLE || this.#isSpent()) {
      this.notes.push(
        `${location.path} was not read, as the variable is large. Ask for it by path.`,
      );
      return { value: "(not read)", text: "(not read)" };
    }
    this.#values++;
    if (shape === "struct") return this.#struct(location, depth);
    if (shape === "array") return this.#array(location, depth);
    if (shape === "bytes") return this.#bytes(location);
    return decodeInSlot(location, await this.#slots.get(location.slot));
  }

  async #struct(struct: StorageLocation, depth: number): Promise<Shown> {
    const members: [string, Shown][] = [];
    for (const { name, location } of listMembers(struct)) {
      members.push([name, await this.read(location, depth + 1)]);
    }
    return {
      value: Object.fromEntries(members.map(([name, { value }]) => [name, value])),
      text: `{${members.map(([name, { text }]) => `${name}: ${text}`).join(", ")}}`,
    };
  }

  async #array(array: StorageLocation, depth: number): Promise<Shown> {
    const length = fixedLength(array.type) ?? (await this.#slots.get(array.slot));
    const wanted = length < MAX_ELEMENTS ? length : MAX_ELEMENTS;
    const { perSlot, slotsEach } = getPacking(array);
    const span = Number(((wanted + perSlot - 1n) / perSlot) * slotsEach);
    if (this.#slots.fetchCount + span < MAX_SLOTS) {
      await this.#slots.range(locateElement(array, 0n).slot, span);
    }

    const elements: Shown[] = [];
    for (let index = 0n; index < wanted && !this.#isSpent(); index++) {
      elements.push(await this.read(locateElement(array, index), depth + 1));
    }
    const texts = elements.map((element) => element.text);
    if (elements.length < length) {
      texts.push(`… ${length - BigInt(elements.length)} more`);
      this.notes.push(
        `${array.path} has ${length} elements, and the first ${elements.length} are shown. ` +
          `Ask for the others by index: ${array.path}.${elements.length}.`,
      );
    }
    return { value: elements.map((element) => element.value), text: `[${texts.join(", ")}]` };
  }

  async #bytes(location: StorageLocation): Promise<Shown> {
    const word = await this.#slots.get(location.slot);
    const head = bytesHead(word);
    if (!head || head.content) return decodeInSlot(location, word);

    const length = Number(head.length < MAX_BYTES ? head.length : MAX_BYTES);
    const start = dataSlot(location);
    const words = await this.#slots.range(start, Math.ceil(length / 32));
    if (length < head.length) {
      this.notes.push(
        `${location.path} has ${head.length} bytes, and the first ${length} are shown. ` +
          `It goes on at slot ${wordToHex(start + MAX_BYTES / 32n)}.`,
      );
    }
    const content = Buffer.concat(words.map((chunk) => hexToBuffer(wordToHex(chunk))));
    return formatStoredBytes(location.type, content.subarray(0, length));
  }

  #isSpent(): boolean {
    return this.#slots.fetchCount >= MAX_SLOTS || this.#values >= MAX_VALUES;
  }
}
