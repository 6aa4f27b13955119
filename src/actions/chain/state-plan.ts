import { parseInteger, parseWord } from "../../abi/values.js";
import {
  balanceGetter,
  findStoredNumber,
  type Getter,
  readNumber,
  supplyGetter,
  withNumber,
} from "../../chain/anvil/token-slots.js";
import type { Node } from "../../chain/node.js";
import { storageAt } from "../../chain/storage.js";
import {
  type Address,
  checksumAddress,
  type Hex,
  toSlot,
  wordToHex,
} from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { codeAt } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";
import { type Layouts, locateIn, resolveLayouts } from "../../session/storage-variables.js";
import { readVariable } from "../../storage-layout/read.js";
import { Slots } from "../../storage-layout/slots.js";
import { writeVariable } from "../../storage-layout/write.js";

export type Change = { what: string; before: string; after: string };

export type StorageRequest = {
  address: Address;
  entries: [string, unknown][];
  contract: string | undefined;
  /** Code that the same request puts there, whose layout then counts. */
  code: Hex | undefined;
};

/** The storage writes of one request, all worked out before any is made, so that a refusal changes nothing. */
export class StatePlan {
  readonly changes: Change[] = [];
  readonly notes: string[] = [];
  readonly #node: Node;
  readonly #task: Task;
  readonly #storages = new Map<Address, Slots>();

  constructor(node: Node, task: Task) {
    this.#node = node;
    this.#task = task;
  }

  async setStorage(session: Session, request: StorageRequest): Promise<void> {
    const slots = this.#getSlots(request.address);
    let layouts: Layouts | undefined;
    const layoutsOnce = async (): Promise<Layouts> => {
      layouts ??= await this.#layouts(session, request);
      return layouts;
    };
    for (const [key, value] of request.entries) {
      if (/^\s*\d/.test(key)) {
        await this.#setSlot(slots, key, value);
        continue;
      }
      const { location } = await locateIn(layoutsOnce, key);
      const read = async (): Promise<string> =>
        (await readVariable(location, (slot) => slots.get(slot))).text;
      const before = await read();
      await writeVariable(location, value, slots);
      this.changes.push({ what: location.path, before, after: await read() });
    }
  }

  async setTokenBalance(
    token: Address,
    owner: Address,
    balance: bigint,
    adjustSupply: boolean,
  ): Promise<void> {
    const before = await this.#setNumber(balanceGetter(token, owner), () => balance);
    if (adjustSupply) {
      await this.#setNumber(supplyGetter(token), (supply) => supply + balance - before);
    } else if (before !== balance) {
      this.notes.push("totalSupply is unchanged. adjustTotalSupply moves it by the same amount.");
    }
  }

  /** The parameters of each `setStorageAt`. */
  writes(): unknown[][] {
    return [...this.#storages].flatMap(([address, slots]) =>
      [...slots.written].map(([slot, word]) => [address, slot, wordToHex(word)]),
    );
  }

  async #setSlot(slots: Slots, key: string, value: unknown): Promise<void> {
    const slot = parseInteger(key, "A slot in storage");
    const word = parseWord(value, `The value for slot ${toSlot(slot)}`);
    const before = wordToHex(await slots.get(slot));
    slots.written.set(slot, word);
    this.changes.push({ what: `slot ${toSlot(slot)}`, before, after: wordToHex(word) });
  }

  async #layouts(session: Session, { address, contract, code }: StorageRequest): Promise<Layouts> {
    const replaced = code === "0x" ? [] : code && [{ address, code }];
    const codes = replaced ?? (await codeAt(this.#node, address, "latest", this.#task));
    const target = { node: this.#node, address, codes, contract };
    const layouts = await resolveLayouts(session, target, this.#task);
    this.notes.push(...layouts.notes);
    return layouts;
  }

  /** Plans for a getter to return a new number, and gives the old one. */
  async #setNumber(getter: Getter, update: (current: bigint) => bigint): Promise<bigint> {
    const what = `${getter.name} of token ${checksumAddress(getter.token)}`;
    const current = await readNumber(this.#node, getter, this.#task);
    const wanted = update(current);
    if (wanted !== BigInt.asUintN(256, wanted)) {
      const message = `${what} would be ${wanted}, which is no uint256. Leave out adjustTotalSupply.`;
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    const place = await findStoredNumber(this.#node, getter, { current, wanted }, this.#task);
    const slots = this.#getSlots(place.address);
    slots.written.set(place.slot, withNumber(await slots.get(place.slot), place, wanted));
    this.changes.push({ what, before: `${current}`, after: `${wanted}` });
    return current;
  }

  #getSlots(address: Address): Slots {
    const slots =
      this.#storages.get(address) ??
      new Slots(storageAt(this.#node, address, "latest", this.#task));
    this.#storages.set(address, slots);
    return slots;
  }
}
